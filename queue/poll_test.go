package queue

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestCappedTimerPollsOnlyForTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := GoClock()
		timer := newGoTimer(clock, wallPoll)
		defer timer.Close()
		timer.Wait(time.Unix(0, int64(forever)), time.Hour)
		timer.Wait(time.Now().Add(time.Hour), forever)
		if got, want := clock.Elapsed(), time.Hour+wallPoll; got != want {
			t.Errorf("slept for %v, want %v", got, want)
		}
	})
}
