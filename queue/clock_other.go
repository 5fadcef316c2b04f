//go:build !linux && !darwin

package queue

import (
	"sync"
	"time"
)

var system struct {
	once  sync.Once
	clock goClock
}

func systemClock() Clock {
	system.once.Do(func() { system.clock = goClock{origin: time.Now(), poll: pollInterval} })
	return &system.clock
}
