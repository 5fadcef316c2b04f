package queue_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/every/every/queue"
)

func TestFixedRateDoesNotDrift(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		task := must(r.pool.FixedRate(queue.After(sec), 10*sec, queue.MissedOnce, r.work("", 3*sec)))
		pass(35 * sec)
		r.ranAt(1, 11, 21, 31)
		equal(r, "Periodic", task.Periodic(), true)
		equal(r, "time left", task.Remaining(), 6*sec)
	})
}

func TestFixedDelayCountsFromTheEnd(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		must(r.pool.FixedDelay(queue.After(sec), 10*sec, r.work("", 3*sec)))
		pass(35 * sec)
		r.ranAt(1, 14, 27)
	})
}

func TestSlowRunIsNotOverlapped(t *testing.T) {
	for _, c := range []struct {
		missed queue.Missed
		takes  time.Duration
		want   []float64
	}{
		{queue.MissedOnce, 35 * sec, []float64{0, 35, 40, 50}},
		{queue.MissedSkip, 35 * sec, []float64{0, 40, 50}},
		{queue.MissedAll, 35 * sec, []float64{0, 35, 35, 35, 40, 50}},
		{queue.MissedOnce, 30 * sec, []float64{0, 30, 40, 50}},
		{queue.MissedSkip, 30 * sec, []float64{0, 30, 40, 50}},
	} {
		bubble(t, queue.Config{}, func(r *rig) {
			takes := c.takes
			must(r.pool.FixedRate(queue.Due{}, 10*sec, c.missed, func(ctx context.Context) error {
				defer func() { takes = 0 }()
				return r.work("", takes)(ctx)
			}))
			pass(55 * sec)
			r.ranAt(c.want...)
		})
	}
}

func TestAnHoursStop(t *testing.T) {
	for missed, want := range map[queue.Missed][]float64{
		queue.MissedOnce: {0, 3700, 4800},
		queue.MissedSkip: {0, 4800},
		queue.MissedAll:  {0, 3700, 3700, 3700, 4800},
	} {
		bubble(t, queue.Config{}, func(r *rig) {
			must(r.pool.FixedRate(queue.Due{}, 20*time.Minute, missed, r.work("", 0)))
			pass(100 * sec)
			r.clock.suspend(time.Hour)
			pass(20 * time.Minute)
			r.ranAt(want...)
		})
	}
}

func TestSkippingNeverStarves(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		must(r.pool.FixedRate(queue.After(sec), sec, queue.MissedSkip, r.work("", 0)))
		for range 4 {
			r.clock.suspend(10 * sec)
		}
		r.ranAt(20, 40)
	})
}

func TestSkippingDoesNotSwallowAWake(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		r.once("", queue.Due{}, 35*sec)
		task := must(r.pool.FixedRate(queue.Due{}, 10*sec, queue.MissedSkip, r.work("", 0)))
		task.Wake()
		pass(45 * sec)
		r.ranAt(0, 35, 40)
	})
}

func TestWakeDoesNotMoveTheGrid(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		task := must(r.pool.FixedRate(queue.Never(), 10*sec, queue.MissedOnce, r.work("", 0)))
		pass(3 * sec)
		task.Wake()
		pass(4 * sec)
		task.Wake()
		pass(20 * sec)
		r.ranAt(3, 7, 13, 23)
	})
}

func TestWallGridFollowsTheClock(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		must(r.pool.FixedRate(queue.At(r.clock.Now()), 10*sec, queue.MissedOnce, r.work("", 0)))
		r.clock.step(4 * sec)
		pass(20 * sec)
		r.ranAt(0, 6, 16)
	})
}

func TestOneSeriesKeepsOneGoroutineAndWaitsOnceARun(t *testing.T) {
	bubble(t, queue.Config{Ordered: true}, func(r *rig) {
		runs := 0
		task := must(r.pool.Repeat(queue.After(sec), func(ctx context.Context) (queue.Due, error) {
			queue.Started(ctx)
			equal(r, "workers", r.pool.Stats().Workers, 1)
			switch runs++; {
			case runs < 10:
				return queue.After(sec), nil
			case runs < 100:
				return queue.AtElapsed(0), nil
			}
			return queue.Due{}, queue.ErrDone
		}))
		r.is(task.Wait(r.Context()), nil)
		equal(r, "waits", r.clock.waits.Load(), 10)
	})
}

func TestGoClockRunsADayInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := must(queue.New(queue.Config{Clock: queue.GoClock()}))
		defer pool.Shutdown()
		nothing := func(context.Context) error { return nil }
		must(pool.FixedRate(queue.After(time.Minute), time.Minute, queue.MissedSkip, nothing))
		must(pool.FixedRate(queue.At(time.Now().Add(time.Hour)), time.Hour, queue.MissedSkip, nothing))
		pass(24 * time.Hour)
		equal(t, "runs", pool.Stats().Completed, 24*60+24)
	})
}
