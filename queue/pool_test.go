package queue_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/every/every/queue"
)

func TestTiesLeaveInFirstSubmissionOrder(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		// These are queued again in the order c, b, a.
		for i, name := range []string{"a", "b", "c"} {
			must(r.pool.Repeat(queue.After(time.Duration(3-i)*sec), func(context.Context) (queue.Due, error) {
				if r.clock.Elapsed() == 5*sec {
					r.log(name)
					return queue.Due{}, queue.ErrDone
				}
				if name == "b" {
					return queue.At(r.clock.origin.Add(5 * sec)), nil
				}
				return queue.AtElapsed(5 * sec), nil
			}))
		}
		r.once("d", queue.After(5*sec), 0)
		pass(5 * sec)
		r.ran("a", "b", "c", "d")
	})
}

func TestOrderedWaitsForStartedOrReturn(t *testing.T) {
	bubble(t, queue.Config{Ordered: true}, func(r *rig) {
		queue.Started(r.Context())
		must(r.pool.Execute(func(ctx context.Context) {
			r.log("a")
			time.Sleep(sec)
			queue.Started(context.WithoutCancel(ctx))
			time.Sleep(sec)
			queue.Started(ctx) // must not end b's turn
			time.Sleep(time.Minute)
		}))
		r.once("b", queue.Due{}, 5*sec)
		r.once("c", queue.Due{}, 0)
		pass(time.Hour)
		r.ran("a", "b", "c")
		r.ranAt(0, 1, 6)
	})
}

func TestSoonerTaskRearmsAndAnotherWorkerTakesOver(t *testing.T) {
	bubble(t, queue.Config{Workers: 8}, func(r *rig) {
		r.once("late", queue.After(20*sec), 0)
		pass(sec)
		r.once("slow", queue.After(sec), time.Hour)
		pass(time.Minute)
		r.ran("slow", "late")
		r.ranAt(2, 20)
	})
}

func TestNoWakeUpsWhileIdle(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		const day = 24 * time.Hour
		for i := range time.Duration(50_000) {
			r.once("", queue.After(day+i), 0)
			r.once("", queue.At(r.clock.Now().Add(day+i)), 0)
		}
		pass(sec)
		before := r.clock.waits.Load()
		r.once("", queue.After(2*day), 0)
		pass(day - 2*sec)
		equal(r, "wake-ups", r.clock.waits.Load()-before, 0)
		equal(r, "Stats", r.pool.Stats(), queue.Stats{Queued: 100_001, Workers: 1})
	})
}

func TestDueTasksWaitForAWorkerInOrder(t *testing.T) {
	bubble(t, queue.Config{Workers: 2}, func(r *rig) {
		r.once("a", queue.After(0), 10*sec)
		r.once("b", queue.After(sec), time.Minute)
		r.once("e", queue.At(r.clock.Now().Add(5*sec)), sec)
		r.once("d", queue.After(4*sec), sec)
		r.once("c", queue.At(r.clock.Now().Add(3*sec)), sec)
		dropped := r.once("dropped", queue.After(2*sec), sec)
		pass(6 * sec)
		equal(r, "Stats", r.pool.Stats(), queue.Stats{Active: 2, Queued: 4, Workers: 2})
		equal(r, "Cancel", dropped.Cancel(false), true)
		pass(time.Hour)
		r.ran("a", "b", "c", "d", "e")
		r.ranAt(0, 1, 10, 11, 12)
		equal(r, "Stats", r.pool.Stats(), queue.Stats{Completed: 5})
	})
}

func TestWorkersStartOnDemandAndRetire(t *testing.T) {
	bubble(t, queue.Config{KeepAlive: time.Minute}, func(r *rig) {
		workers := func(want int) { r.Helper(); equal(r, "workers", r.pool.Stats().Workers, want) }
		workers(0)
		for range 3 {
			r.once("", queue.Due{}, sec)
		}
		pass(30 * sec)
		workers(3)
		r.once("", queue.Due{}, sec)
		pass(30 * sec)
		workers(3)
		pass(sec)
		workers(1)
		pass(30 * sec)
		workers(0)
	})
}

func TestShutdownPolicies(t *testing.T) {
	for _, c := range []struct {
		config queue.Config
		want   []string
		end    time.Duration
	}{
		{queue.Config{}, []string{"busy", "due", "delayed"}, 10 * sec},
		{queue.Config{DropDelayed: true}, []string{"busy", "due"}, 5 * sec},
		{queue.Config{KeepPeriodic: true}, []string{"busy", "due", "series", "delayed", "series"}, 12 * sec},
		{queue.Config{KeepPeriodic: true, DropDelayed: true}, []string{"busy", "due", "series", "series"}, 12 * sec},
	} {
		c.config.Workers, c.config.KeepAlive = 1, time.Hour
		bubble(t, c.config, func(r *rig) {
			busy := r.once("busy", queue.Due{}, 5*sec)
			r.once("due", queue.Due{}, 0)
			r.once("delayed", queue.After(10*sec), 0)
			must(r.pool.FixedDelay(queue.After(6*sec), 6*sec, func(context.Context) error {
				if r.log("series"); r.clock.Elapsed() > 6*sec {
					return queue.ErrDone
				}
				return nil
			}))
			pass(sec)
			r.pool.Shutdown()
			equal(r, "the time after Shutdown", r.clock.Elapsed(), sec)
			_, err := r.pool.Execute(func(context.Context) { r.log("refused") })
			r.is(err, queue.ErrRejected)
			r.is(r.pool.AwaitTermination(r.Context()), nil)
			equal(r, "the time of termination", r.clock.Elapsed(), c.end)
			r.ended(busy, nil)
			r.ran(c.want...)
		})
	}
}

func TestShutdownNowInterruptsAndReturnsTheRest(t *testing.T) {
	bubble(t, queue.Config{Workers: 2, KeepPeriodic: true}, func(r *rig) {
		busy := r.once("busy", queue.Due{}, time.Hour)
		deaf := must(r.pool.FixedDelay(queue.Due{}, sec, func(context.Context) error { time.Sleep(time.Minute); return nil }))
		late, due := r.once("late", queue.After(time.Hour), 0), r.once("due", queue.Due{}, 0)
		pass(sec)
		if got := r.pool.ShutdownNow(); !slices.Equal(got, []*queue.Task{due, late}) {
			r.Errorf("ShutdownNow returned %v", got)
		}
		r.ended(busy, context.Canceled)
		r.ended(due, queue.ErrCancelled)
		r.ended(late, queue.ErrCancelled)
		equal(r, "termination while a body runs", r.terminated(), false)
		pass(time.Minute)
		equal(r, "termination", r.terminated(), true)
		r.ended(deaf, queue.ErrCancelled)
		r.ran("busy")
	})
}

// This runs on the system's clock, with real contention.
func TestSubmissionRacingShutdownIsNeverLost(t *testing.T) {
	for round := range 60 {
		pool := must(queue.New(queue.Config{Workers: round % 3, Ordered: round%4 == 0, KeepAlive: time.Duration(round%5) * 20 * time.Microsecond}))
		var ran, succeeded, accepted atomic.Int64
		var clients sync.WaitGroup
		for range 4 {
			clients.Go(func() {
				var futures []*queue.Future[int64]
				for i := 0; ; i++ {
					delay := time.Duration(i%7) * 30 * time.Microsecond
					f, err := queue.Schedule(pool, queue.After(delay), func(context.Context) (int64, error) { return ran.Add(1), nil })
					if errors.Is(err, queue.ErrRejected) {
						break
					}
					futures = append(futures, f)
					futures[i/2].Wake()
					switch n := accepted.Add(1); {
					case n == 200 && round%2 == 0:
						pool.Shutdown()
					case n == 200:
						pool.ShutdownNow()
					}
				}
				for _, f := range futures {
					if err := f.Wait(t.Context()); err == nil {
						succeeded.Add(1)
					} else if round%2 == 0 || !errors.Is(err, queue.ErrCancelled) {
						t.Errorf("round %d: a task ended with %v", round, err)
					}
				}
			})
		}
		clients.Wait()
		equal(t, "AwaitTermination", pool.AwaitTermination(t.Context()), nil)
		equal(t, "runs", ran.Load(), succeeded.Load())
		equal(t, "Stats", pool.Stats(), queue.Stats{Completed: uint64(ran.Load())})
	}
}

func TestDecoratorWrapsEachRun(t *testing.T) {
	type key struct{}
	var seen []string
	config := queue.Config{Workers: 1, Decorate: func(ctx context.Context, task *queue.Task, run func(context.Context) error) error {
		err := run(context.WithValue(ctx, key{}, "tagged"))
		seen = append(seen, fmt.Sprint(task.Periodic(), " ", err))
		return err
	}}
	bubble(t, config, func(r *rig) {
		must(r.pool.Execute(func(context.Context) { panic("ouch") }))
		series := must(r.pool.FixedDelay(queue.Due{}, sec, func(ctx context.Context) error {
			if r.log(ctx.Value(key{}).(string)); r.clock.Elapsed() > 0 {
				return queue.ErrDone
			}
			return nil
		}))
		pass(time.Minute)
		r.ended(series, nil)
		r.ran("tagged", "tagged")
		equal(r, "what the decorator saw", fmt.Sprintf("%q", seen), `["false task panicked: ouch" "true <nil>" "true <nil>"]`)
	})
}

func TestDecoratorCanEndASeries(t *testing.T) {
	type run = func(context.Context) error
	for _, c := range []struct {
		decorate func(context.Context, *queue.Task, run) error
		want     error
	}{
		{func(context.Context, *queue.Task, run) error { return nil }, nil},
		{func(ctx context.Context, _ *queue.Task, f run) error { return errors.Join(f(ctx), errBoom) }, errBoom},
		{func(context.Context, *queue.Task, run) error { panic(errBoom) }, errBoom},
	} {
		bubble(t, queue.Config{Decorate: c.decorate}, func(r *rig) {
			task := must(r.pool.FixedDelay(queue.Due{}, sec, r.work("", 0)))
			synctest.Wait()
			r.ended(task, c.want)
		})
	}
}

func TestSetWorkers(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		for range 5 {
			r.once("", queue.Due{}, 10*sec)
		}
		pass(sec)
		r.is(r.pool.SetWorkers(3), nil)
		pass(sec)
		r.is(r.pool.SetWorkers(1), nil)
		equal(r, "a negative number is an error", r.pool.SetWorkers(-1) != nil, true)
		pass(time.Minute)
		r.ranAt(0, 1, 1, 11, 21)
	})
}

func TestShutdownChannels(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		r.once("", queue.Due{}, 10*sec)
		time.AfterFunc(sec, r.pool.Shutdown)
		<-r.pool.ShuttingDown()
		equal(r, "the shutdown", r.clock.Elapsed(), sec)
		<-r.pool.Terminated()
		equal(r, "the end", r.clock.Elapsed(), 10*sec)
	})
}
