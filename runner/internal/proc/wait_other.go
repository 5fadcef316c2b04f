//go:build !linux || portable

package proc

import "time"

func couldWaitBriefly(time.Duration) bool { return false }

// waitBriefly leaves all waiting to the reaper: there is no pidfd here.
func (*Process) waitBriefly() {}

// changedChild cannot tell: that needs waitid, which Go has only on Linux.
func changedChild() (pid int, known bool) { return 0, false }
