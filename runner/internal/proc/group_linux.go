//go:build !portable

package proc

import (
	"iter"
	"syscall"
)

// members yields the processes of a group.
func members(group int) iter.Seq[int] {
	return func(yield func(int) bool) {
		pids, _ := listPids()
		for _, pid := range pids {
			if its, err := syscall.Getpgid(pid); err == nil && its == group && !yield(pid) {
				return
			}
		}
	}
}

// readStat returns the zero stat if the process's cannot be read.
func readStat(pid int) stat {
	if !procIsOurs() {
		return stat{}
	}
	s, _ := parseStat(pid)
	return s
}
