package queue

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPortableTimerPollsForBothKindsOfTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := GoClock()
		timer := newGoTimer(clock, pollInterval)
		defer timer.Close()
		timer.Wait(time.Unix(0, int64(forever)), time.Hour)
		timer.Wait(time.Now().Add(time.Hour), forever)
		if got, want := clock.Elapsed(), 2*pollInterval; got != want {
			t.Errorf("slept for %v, want %v", got, want)
		}
	})
}
