package queue_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/every/every/queue"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	sec     = time.Second
	forever = time.Duration(1<<63 - 1)
)

var errBoom = errors.New("boom")

// A testClock is a clock for a synctest bubble that can be set and suspended.
// It is also its own timer, and counts how that is used.
type testClock struct {
	origin     time.Time
	set, slept atomic.Int64
	wake       chan struct{}
	waits      atomic.Int64
	waiting    atomic.Int64
	closed     atomic.Bool
	misused    atomic.Bool
}

func (c *testClock) Now() time.Time {
	return time.Now().Add(time.Duration(c.set.Load() + c.slept.Load())).Round(0)
}

func (c *testClock) Elapsed() time.Duration {
	return time.Since(c.origin) + time.Duration(c.slept.Load())
}

func (c *testClock) NewTimer() (queue.Timer, error) { return c, nil }

func (c *testClock) Wait(wall time.Time, elapsed time.Duration) {
	c.waits.Add(1)
	if c.waiting.Add(1) > 1 || c.closed.Load() {
		c.misused.Store(true)
	}
	defer c.waiting.Add(-1)
	select {
	case <-time.After(min(wall.Sub(c.Now()), elapsed-c.Elapsed())):
	case <-c.wake:
	}
}

func (c *testClock) Wake() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *testClock) Close() {
	if c.closed.Swap(true) || c.waiting.Load() > 0 {
		c.misused.Store(true)
	}
}

// step sets the wall clock.
func (c *testClock) step(d time.Duration) { c.jump(&c.set, d) }

// suspend lets d go by on both clocks while nothing runs.
func (c *testClock) suspend(d time.Duration) { c.jump(&c.slept, d) }

func (c *testClock) jump(offset *atomic.Int64, d time.Duration) {
	synctest.Wait()
	offset.Add(int64(d))
	c.Wake()
	synctest.Wait()
}

// A rig is a pool on a testClock, with a log of runs.
type rig struct {
	*testing.T
	pool  *queue.Pool
	clock *testClock

	mu    sync.Mutex
	names []string
	times []time.Duration
}

// bubble runs test in fake time, and then checks that the pool ends cleanly.
func bubble(t *testing.T, config queue.Config, test func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		clock := &testClock{origin: time.Now(), wake: make(chan struct{}, 1)}
		config.Clock = clock
		r := &rig{T: t, clock: clock, pool: must(queue.New(config))}
		defer func() {
			r.pool.ShutdownNow()
			r.is(r.pool.AwaitTermination(context.Background()), nil)
			if !clock.closed.Load() || clock.misused.Load() {
				t.Error("the timer was shared, or not closed once after its last use")
			}
		}()
		test(r)
	})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (r *rig) is(got, want error) {
	r.Helper()
	if !errors.Is(got, want) {
		r.Errorf("error is %v, want %v", got, want)
	}
}

// ended checks that task has ended by now, with the given outcome.
func (r *rig) ended(task *queue.Task, want error) {
	r.Helper()
	synctest.Wait()
	r.is(task.Wait(expired()), want)
}

func (r *rig) terminated() bool {
	synctest.Wait()
	return r.pool.AwaitTermination(expired()) == nil
}

func expired() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func (r *rig) log(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names = append(r.names, name)
	r.times = append(r.times, r.clock.Elapsed())
}

// work returns a body that logs its start, and takes d unless interrupted.
func (r *rig) work(name string, d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		r.log(name)
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// once schedules a single run of work.
func (r *rig) once(name string, due queue.Due, d time.Duration) *queue.Task {
	f := r.work(name, d)
	return &must(queue.Schedule(r.pool, due, func(ctx context.Context) (string, error) { return name, f(ctx) })).Task
}

// pass lets d go by, and the pool come to rest.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) ran(want ...string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.names, want) {
		r.Errorf("ran %q, want %q", r.names, want)
	}
}

// ranAt checks the elapsed time, in seconds, at which each run began.
func (r *rig) ranAt(want ...float64) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []float64
	for _, d := range r.times {
		got = append(got, d.Seconds())
	}
	if !slices.Equal(got, want) {
		r.Errorf("ran at %v, want %v", got, want)
	}
}
