package queue

import "context"

// A Future is a single run with a result.
type Future[T any] struct {
	Task
	call call[T]
}

// A call is what a Future runs.
type call[T any] struct {
	f     func(context.Context) (T, error)
	value T
}

func (c *call[T]) step(ctx context.Context) (_ Due, err error) {
	c.value, err = c.f(ctx)
	return Due{}, err
}

// Schedule runs f once, when it is due.
func Schedule[T any](p *Pool, due Due, f func(ctx context.Context) (T, error)) (*Future[T], error) {
	if f == nil {
		return nil, errNilFunc
	}
	future := &Future[T]{call: call[T]{f: f}}
	future.runnable = &future.call
	if _, err := p.accept(&future.Task, due); err != nil {
		return nil, err
	}
	return future, nil
}

// Submit runs f once, now.
func Submit[T any](p *Pool, f func(ctx context.Context) (T, error)) (*Future[T], error) {
	return Schedule(p, Due{}, f)
}

// Result is [Task.Wait] with the value that the function returned. With an
// error, the value is T's zero.
func (f *Future[T]) Result(ctx context.Context) (T, error) {
	if err := f.Wait(ctx); err != nil {
		var zero T
		return zero, err
	}
	return f.call.value, nil
}

// Execute runs f once, now. It is [Submit] for a function with no result.
func (p *Pool) Execute(f func(ctx context.Context)) (*Task, error) {
	if f == nil {
		return nil, errNilFunc
	}
	return p.accept(&Task{runnable: action(f)}, Due{})
}

type action func(context.Context)

func (f action) step(ctx context.Context) (Due, error) {
	f(ctx)
	return Due{}, nil
}
