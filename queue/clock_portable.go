//go:build darwin || (linux && portable)

package queue

import (
	"time"

	"golang.org/x/sys/unix"
)

func systemClock() Clock { return portableClock{} }

// A portableClock reads a clock of the system that counts time asleep, which Go's
// monotonic time does not, and waits on Go's timers.
type portableClock struct{}

func (portableClock) Now() time.Time { return time.Now().Round(0) }

func (portableClock) Elapsed() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(elapsedClockID, &now) // every system that Go supports has this clock
	return time.Duration(now.Nano())
}

func (c portableClock) NewTimer() (Timer, error) { return newGoTimer(c, pollInterval), nil }
