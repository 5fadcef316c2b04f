package queue_test

import (
	"context"
	"testing"
	"time"

	"github.com/every/every/queue"
)

func eachClock(t *testing.T, test func(*testing.T, queue.Clock)) {
	t.Run("SystemClock", func(t *testing.T) { test(t, queue.SystemClock()) })
	t.Run("GoClock", func(t *testing.T) { test(t, queue.GoClock()) })
}

func TestClockReadings(t *testing.T) {
	eachClock(t, func(t *testing.T, clock queue.Clock) {
		now := clock.Now()
		equal(t, "Now", now.String(), now.Round(0).String())
		var last time.Duration
		for range 100_000 {
			next := clock.Elapsed()
			if next < last {
				t.Fatalf("Elapsed went from %v to %v", last, next)
			}
			last = next
		}
	})
}

func TestNeverEarlyInRealTime(t *testing.T) {
	eachClock(t, func(t *testing.T, clock queue.Clock) {
		pool := must(queue.New(queue.Config{Clock: clock}))
		defer pool.Shutdown()
		for i := range 100 {
			d := time.Duration(i/2) * 10 * time.Microsecond
			start := time.Now()
			due := queue.After(d)
			if i%2 == 0 {
				start = start.Round(0)
				due = queue.At(start.Add(d))
			}
			f := must(queue.Schedule(pool, due, func(context.Context) (time.Duration, error) { return time.Since(start), nil }))
			if took := must(f.Result(t.Context())); took < d {
				t.Errorf("a task due in %v ran after %v", d, took)
			}
		}
	})
}

// A fault here shows as a hang.
func TestTimerWakesAndThenSleepsAgain(t *testing.T) {
	eachClock(t, func(t *testing.T, clock queue.Clock) {
		timer := must(clock.NewTimer())
		defer timer.Close()
		far := time.Unix(0, int64(forever))
		timer.Wait(time.Time{}, forever)
		timer.Wait(far, 0)
		for range 200 {
			timer.Wake()
			timer.Wait(far, forever)

			woke := make(chan struct{})
			go func() { timer.Wake(); close(woke) }()
			timer.Wait(far, clock.Elapsed()+time.Hour)
			<-woke
		}
		waits := 0
		for end := clock.Elapsed() + 20*time.Millisecond; clock.Elapsed() < end; waits++ {
			timer.Wait(far, end)
		}
		if waits > 5 {
			t.Errorf("one sleep took %d waits", waits)
		}
	})
}

func TestSeriesDoesNotAllocate(t *testing.T) {
	pool := must(queue.New(queue.Config{Ordered: true}))
	ran := make(chan struct{})
	task := must(pool.Repeat(queue.Due{}, func(ctx context.Context) (queue.Due, error) {
		queue.Started(ctx)
		select {
		case ran <- struct{}{}:
		case <-ctx.Done():
		}
		return queue.After(100 * time.Microsecond), nil
	}))
	equal(t, "allocations a run", testing.AllocsPerRun(100, func() { <-ran }), 0)
	task.Cancel(true)
	pool.Shutdown()
}
