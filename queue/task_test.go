package queue_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/every/every/queue"
)

func TestSingleRunsHappenAtTheirTime(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		r.once("after", queue.After(3*sec), 0)
		r.once("at", queue.At(r.clock.Now().Add(2*sec)), 0)
		r.once("elapsed", queue.AtElapsed(sec), 0)
		r.once("zero", queue.Due{}, 0)
		r.once("negative", queue.After(-sec), 0)
		must(r.pool.Execute(func(context.Context) { r.log("execute") }))
		pass(time.Hour)
		r.ran("zero", "negative", "execute", "elapsed", "at", "after")
		r.ranAt(0, 0, 0, 1, 2, 3)
	})
}

func TestFutureGivesResultOrError(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		good := must(queue.Schedule(r.pool, queue.After(time.Minute), func(context.Context) (int, error) { return 7, nil }))
		bad := must(queue.Submit(r.pool, func(context.Context) (int, error) { return 7, errBoom }))

		ctx, cancel := context.WithTimeout(r.Context(), 10*sec)
		defer cancel()
		_, err := good.Result(ctx)
		r.is(err, context.DeadlineExceeded)
		equal(r, "time left", good.Remaining(), 50*sec)
		equal(r, "Periodic", good.Periodic(), false)

		equal(r, "result", must(good.Result(r.Context())), 7)
		equal(r, "result, with an ended context", must(good.Result(ctx)), 7)
		equal(r, "time left afterwards", good.Remaining(), 0)
		equal(r, "Cancel afterwards", good.Cancel(true), false)

		n, err := bad.Result(r.Context())
		equal(r, "result of a failure", n, 0)
		r.is(err, errBoom)
	})
}

func TestCancelWithAndWithoutInterrupting(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		gentle, rough := r.once("", queue.Due{}, 10*sec), r.once("", queue.Due{}, 10*sec)
		pass(sec)
		equal(r, "Cancel", gentle.Cancel(false), true)
		equal(r, "Cancel", rough.Cancel(false), true)
		equal(r, "a second Cancel", rough.Cancel(true), false)
		r.ended(rough, queue.ErrCancelled)
		r.ended(rough, context.Canceled)
		r.is(gentle.Wait(r.Context()), queue.ErrCancelled)
		equal(r, "the end of the undisturbed run", r.clock.Elapsed(), 10*sec)
	})
}

func TestInterruptReachesDerivedContexts(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		task := must(r.pool.Execute(func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, time.Hour)
			defer cancel()
			<-ctx.Done()
			r.is(context.Cause(ctx), context.Canceled)
		}))
		pass(sec)
		task.Cancel(true)
		r.ended(task, queue.ErrCancelled)
	})
}

func TestCancelledTaskCanBeCollected(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		r.once("", queue.After(time.Hour), 0)
		task := r.once("", queue.After(time.Minute), 0)
		synctest.Wait()
		ref := weak.Make(task)
		task.Cancel(false)
		equal(r, "queued", r.pool.Stats().Queued, 1)
		runtime.GC()
		equal(r, "the cancelled task", ref.Value(), nil)
	})
}

func TestFailureEndsOnlyItsOwnSeries(t *testing.T) {
	bubble(t, queue.Config{Workers: 1, Ordered: true}, func(r *rig) {
		series := func(name string, f func() error) *queue.Task {
			return must(r.pool.FixedDelay(queue.Due{}, sec, func(context.Context) error { r.log(name); return f() }))
		}
		fails := series("fails", func() error { return errBoom })
		panics := series("panics", func() error { panic(errBoom) })
		exits := series("exits", func() error { runtime.Goexit(); return nil })
		series("well", func() error { return nil })
		pass(2 * sec)
		r.ran("fails", "panics", "exits", "well", "well", "well")
		r.ended(fails, errBoom)
		r.ended(panics, errBoom)

		p, ok := errors.AsType[*queue.PanicError](panics.Wait(r.Context()))
		if !ok || p.Error() != "task panicked: boom" || !strings.Contains(string(p.Stack), "task_test.go") {
			r.Errorf("the panic came back as %#v", p)
		}
		if err := exits.Wait(r.Context()); err == nil || !strings.Contains(err.Error(), "Goexit") {
			r.Errorf("Goexit came back as %v", err)
		}
	})
}

func TestHugeDelaysNeitherWrapNorBlock(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		pass(sec)
		r.once("busy", queue.Due{}, sec)
		synctest.Wait()
		huge := r.once("huge", queue.After(forever-1), 0)
		r.once("year 9999", queue.At(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)), 0)
		r.once("soon", queue.After(2*sec), 0)
		r.once("year 1", queue.At(time.Time{}), 0)
		r.once("least", queue.AtElapsed(-forever-1), 0)
		must(r.pool.FixedRate(queue.After(3*sec), forever, queue.MissedOnce, r.work("rate", 0)))
		must(r.pool.FixedDelay(queue.After(4*sec), forever, r.work("delay", 0)))
		pass(100 * 365 * 24 * time.Hour)
		r.ran("busy", "year 1", "least", "soon", "rate", "delay")
		equal(r, "time left", huge.Remaining(), forever)
	})
}

func TestWakeIsNeverLost(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		f := r.work("", 2*sec)
		task := must(r.pool.Repeat(queue.Never(), func(ctx context.Context) (queue.Due, error) { return queue.Never(), f(ctx) }))
		pass(10 * sec)
		equal(r, "workers for a task that is never due", r.pool.Stats().Workers, 0)
		task.Wake()
		pass(sec)
		task.Wake()
		task.Wake()
		pass(time.Hour)
		task.Cancel(false)
		task.Wake()
		r.ranAt(10, 12)
	})
}

func TestClockChangeMovesOnlyWallTasks(t *testing.T) {
	for step, want := range map[time.Duration][]float64{
		30 * sec:   {70, 80},
		-30 * sec:  {80, 130},
		time.Hour:  {10, 80},
		-time.Hour: {80, 3700},
	} {
		bubble(t, queue.Config{}, func(r *rig) {
			r.once("wall", queue.At(r.clock.Now().Add(100*sec)), 0)
			r.once("elapsed", queue.After(80*sec), 0)
			pass(10 * sec)
			r.clock.step(step)
			pass(2 * time.Hour)
			r.ranAt(want...)
		})
	}
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		refused := func(_ any, err error) string {
			if err == nil {
				return "accepted"
			}
			return err.Error()
		}
		var now queue.Due
		f, p := r.work("", 0), r.pool
		const nilFunc = "task function is nil"
		for _, c := range [][2]string{
			{refused(p.FixedRate(now, 0, queue.MissedOnce, f)), "period 0s is not positive"},
			{refused(p.FixedRate(now, -sec, queue.MissedOnce, f)), "period -1s is not positive"},
			{refused(p.FixedRate(now, sec, 3, f)), "missed-run policy 3 is unknown"},
			{refused(p.FixedDelay(now, 0, f)), "delay 0s is not positive"},
			{refused(p.FixedRate(now, sec, queue.MissedOnce, nil)), nilFunc},
			{refused(p.FixedDelay(now, sec, nil)), nilFunc},
			{refused(p.Repeat(now, nil)), nilFunc},
			{refused(p.Execute(nil)), nilFunc},
			{refused(queue.Submit[int](p, nil)), nilFunc},
			{refused(queue.New(queue.Config{Workers: -1})), "number of workers -1 is negative"},
			{refused(queue.New(queue.Config{KeepAlive: -sec})), "keep-alive -1s is negative"},
			{refused(queue.New(queue.Config{Clock: brokenClock{}})), "cannot make a timer: boom"},
		} {
			equal(r, "error", c[0], c[1])
		}
		equal(r, "Stats", p.Stats(), queue.Stats{})
	})
}

type brokenClock struct{ queue.Clock }

func (brokenClock) NewTimer() (queue.Timer, error) { return nil, errBoom }

func TestRankBreaksTies(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		r.once("a", queue.AtElapsed(sec), 0).SetRank(9)
		r.once("b", queue.AtElapsed(sec), 0)
		r.once("later", queue.AtElapsed(2*sec), 0).SetRank(0)
		pass(time.Hour)
		r.ran("b", "a", "later")
	})
}
