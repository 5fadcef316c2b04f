package queue

import "context"

// A runContext is the context of all the runs of one task. It ends only when
// the task is interrupted.
type runContext struct {
	context.Context
	interrupt context.CancelFunc
	task      *Task
}

type taskKey struct{}

func newRunContext(t *Task) *runContext {
	ctx, cancel := context.WithCancel(context.Background())
	return &runContext{ctx, cancel, t}
}

func (c *runContext) Value(key any) any {
	if key == (taskKey{}) {
		return c.task
	}
	return c.Context.Value(key)
}

// Started lets the next due task begin, in a pool that is [Config.Ordered].
// A run calls it with its context, or one derived from it, once the part that
// must happen in order is over. Any other call does nothing.
func Started(ctx context.Context) {
	t, ok := ctx.Value(taskKey{}).(*Task)
	if !ok || !t.pool.config.Ordered {
		return
	}
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.starting == t {
		p.starting = nil
		p.dispatch()
	}
}
