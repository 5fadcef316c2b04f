package queue_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/every/every/queue"
)

// answer returns a function that gives value and err after d, unless it is interrupted.
func answer(d time.Duration, value int, err error) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		select {
		case <-time.After(d):
			return value, err
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func (r *rig) idleAt(want time.Duration) {
	r.Helper()
	pass(0)
	stats := r.pool.Stats()
	equal(r, "tasks left", stats.Active+stats.Queued, 0)
	equal(r, "the time", r.clock.Elapsed(), want)
}

func TestAllWaitsForEachWhateverItsResult(t *testing.T) {
	bubble(t, queue.Config{Workers: 2}, func(r *rig) {
		futures := must(queue.All(r.Context(), r.pool, answer(3*sec, 1, nil), answer(sec, 0, errBoom), answer(sec, 3, nil)))
		r.idleAt(3 * sec)
		equal(r, "the first", must(futures[0].Result(r.Context())), 1)
		r.is(futures[1].Wait(r.Context()), errBoom)
		equal(r, "the third", must(futures[2].Result(r.Context())), 3)
	})
}

func TestAllCancelsWhatIsLeftWhenItsContextEnds(t *testing.T) {
	bubble(t, queue.Config{Workers: 1}, func(r *rig) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*sec)
		defer cancel()
		futures, err := queue.All(ctx, r.pool, answer(sec, 1, nil), answer(time.Hour, 2, nil), answer(sec, 3, nil))
		r.is(err, context.DeadlineExceeded)
		r.idleAt(2 * sec)
		equal(r, "the first", must(futures[0].Result(r.Context())), 1)
		r.is(futures[2].Wait(r.Context()), queue.ErrCancelled)
	})
}

func TestAnyTakesTheFirstSuccess(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		value := must(queue.Any(r.Context(), r.pool, answer(time.Hour, 1, nil), answer(sec, 0, errBoom), answer(2*sec, 3, nil)))
		equal(r, "the value", value, 3)
		r.idleAt(2 * sec)
	})
}

func TestAnyFails(t *testing.T) {
	bubble(t, queue.Config{}, func(r *rig) {
		_, err := queue.Any(r.Context(), r.pool, answer(sec, 0, errBoom), answer(2*sec, 0, errors.ErrUnsupported))
		r.is(err, errBoom)
		r.is(err, errors.ErrUnsupported)
		_, err = queue.Any(expired(), r.pool, answer(sec, 1, nil))
		r.is(err, expired().Err())
		_, err = queue.Any[int](r.Context(), r.pool)
		equal(r, "no functions is an error", err != nil, true)
		r.pool.Shutdown()
		_, err = queue.Any(r.Context(), r.pool, answer(sec, 1, nil))
		r.is(err, queue.ErrRejected)
	})
}
