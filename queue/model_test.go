package queue_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/every/every/queue"
)

// A model says in the plainest way what a pool should be doing. Each of its
// operations is made on the real pool too. Runs block until they are told how
// to end, so the two can be compared whenever the pool is at rest.
type model struct {
	*rig
	config   queue.Config
	rng      *rand.Rand
	jobs     []*job // in submission order
	starting *job
	shut     bool
	stopped  bool
	finished uint64
}

type jobState int

const (
	jobWaiting jobState = iota
	jobRunning
	jobEnded
)

type job struct {
	// What should be.
	state                         jobState
	due                           moment
	runs                          int64
	periodic                      bool
	woken, cancelled, interrupted bool
	outcome                       error

	// What is.
	task   *queue.Task
	began  atomic.Int64
	ctx    atomic.Pointer[context.Context]
	orders chan order
}

// A moment is a time since the test began, on one of the two clocks.
type moment struct {
	at   time.Duration
	wall bool
}

type order struct {
	next queue.Due
	err  error
}

func (m *model) left(j *job) time.Duration {
	switch {
	case j.due.at == forever:
		return forever
	case j.due.wall:
		return j.due.at - m.clock.Now().Sub(m.clock.origin)
	}
	return j.due.at - m.clock.Elapsed()
}

// in returns the jobs in a state; waiting ones come in due order.
func (m *model) in(s jobState) []*job {
	jobs := slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return j.state != s })
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(m.left(a), m.left(b)) })
	return jobs
}

func (m *model) seconds(from, to int) time.Duration {
	return time.Duration(from+m.rng.IntN(to-from+1)) * sec
}

func (m *model) anyDue() (queue.Due, moment) {
	d, now := m.seconds(-2, 6), m.clock.Elapsed()
	switch m.rng.IntN(8) {
	case 0:
		return queue.Due{}, moment{at: now}
	case 1:
		return queue.Never(), moment{at: forever}
	case 2, 3:
		return queue.After(d), moment{at: now + max(d, 0)}
	case 4:
		return queue.AtElapsed(now + d), moment{at: now + d}
	}
	at := m.clock.Now().Add(d)
	return queue.At(at), moment{at.Sub(m.clock.origin), true}
}

func (m *model) submit() {
	j := &job{periodic: m.rng.IntN(2) == 0, orders: make(chan order)}
	body := func(ctx context.Context) (queue.Due, error) {
		j.ctx.Store(&ctx)
		j.began.Add(1)
		o := <-j.orders
		return o.next, o.err
	}
	var due queue.Due
	due, j.due = m.anyDue()
	var err error
	if j.periodic {
		j.task, err = m.pool.Repeat(due, body)
	} else {
		var f *queue.Future[queue.Due]
		if f, err = queue.Schedule(m.pool, due, body); err == nil {
			j.task = &f.Task
		}
	}
	if m.shut {
		m.is(err, queue.ErrRejected)
		return
	}
	m.is(err, nil)
	m.jobs = append(m.jobs, j)
}

func (j *job) end(outcome error) { j.state, j.outcome = jobEnded, outcome }

func (m *model) release(j *job) {
	o := order{err: []error{nil, nil, nil, nil, queue.ErrDone, errBoom}[m.rng.IntN(6)]}
	o.next, j.due = m.anyDue()
	j.orders <- o
	m.finished++
	if m.starting == j {
		m.starting = nil
	}
	switch {
	case j.cancelled:
		j.end(queue.ErrCancelled)
	case j.periodic && errors.Is(o.err, queue.ErrDone):
		j.end(nil)
	case !j.periodic || o.err != nil:
		j.end(o.err)
	case m.stopped || m.shut && !m.config.KeepPeriodic:
		j.end(queue.ErrCancelled)
	default:
		j.state = jobWaiting
		if j.woken {
			m.hasten(j)
		}
	}
}

func (m *model) hasten(j *job) { j.due = moment{at: m.clock.Elapsed() + min(m.left(j), 0)} }

func (m *model) wake(j *job) {
	j.task.Wake()
	j.woken = true
	if j.state == jobWaiting {
		m.hasten(j)
	}
}

func (m *model) cancel(j *job) {
	interrupt := m.rng.IntN(2) == 0
	equal(m, "Cancel", j.task.Cancel(interrupt), j.state != jobEnded && !j.cancelled)
	switch j.state {
	case jobWaiting:
		j.end(queue.ErrCancelled)
	case jobRunning:
		j.cancelled, j.interrupted = true, j.interrupted || interrupt
	}
}

func (m *model) started(j *job) {
	queue.Started(*j.ctx.Load())
	if m.starting == j {
		m.starting = nil
	}
}

func (m *model) shutdown() {
	m.pool.Shutdown()
	if m.shut {
		return
	}
	m.shut = true
	for _, j := range m.in(jobWaiting) {
		keep := m.config.KeepPeriodic
		if !j.periodic {
			keep = !m.config.DropDelayed || m.left(j) <= 0
		}
		if !keep {
			j.end(queue.ErrCancelled)
		}
	}
}

func (m *model) shutdownNow() {
	m.shut, m.stopped = true, true
	var want []*queue.Task
	for _, j := range m.in(jobWaiting) {
		want = append(want, j.task)
		j.end(queue.ErrCancelled)
	}
	for _, j := range m.in(jobRunning) {
		j.interrupted = true
	}
	if got := m.pool.ShutdownNow(); !slices.Equal(got, want) {
		m.Errorf("ShutdownNow returned %v, want %v", got, want)
	}
}

// compare starts what should start, and checks that the pool has done the same.
func (m *model) compare() {
	synctest.Wait()
	for _, j := range m.in(jobWaiting) {
		full := m.config.Workers > 0 && len(m.in(jobRunning)) == m.config.Workers
		if full || m.starting != nil || m.left(j) > 0 {
			break
		}
		j.state, j.woken = jobRunning, false
		j.runs++
		if m.config.Ordered {
			m.starting = j
		}
	}
	for i, j := range m.jobs {
		name := fmt.Sprint("task ", i)
		equal(m, name+"'s count of runs", j.began.Load(), j.runs)
		remaining, outcome := time.Duration(0), context.Canceled
		switch j.state {
		case jobWaiting:
			remaining = max(m.left(j), 0)
		case jobRunning:
			if ctx := j.ctx.Load(); ctx != nil {
				equal(m, name+"'s interruption", (*ctx).Err() != nil, j.interrupted)
			}
		case jobEnded:
			outcome = j.outcome
		}
		equal(m, name+"'s time left", j.task.Remaining(), remaining)
		m.ended(j.task, outcome)
	}
	got := m.pool.Stats()
	want := queue.Stats{Active: len(m.in(jobRunning)), Queued: len(m.in(jobWaiting)), Completed: m.finished, Workers: got.Workers}
	equal(m, "Stats", got, want)
	equal(m, "termination", m.terminated(), m.shut && want.Active+want.Queued == 0)
	if m.config.KeepAlive == 0 && got.Workers > got.Active+1 {
		m.Errorf("%d workers for %d runs", got.Workers, got.Active)
	}
	m.jobs = slices.DeleteFunc(m.jobs, func(j *job) bool { return j.state == jobEnded && m.rng.IntN(4) == 0 })
}

func (m *model) pick(jobs []*job, op func(*job)) {
	if len(jobs) > 0 {
		op(jobs[m.rng.IntN(len(jobs))])
	}
}

func (m *model) anyOperation(mayShut bool) {
	switch n := m.rng.IntN(100); {
	case n < 25:
		m.submit()
	case n < 50:
		m.pick(m.in(jobRunning), m.release)
	case n < 58:
		m.pick(m.in(jobRunning), m.started)
	case n < 66:
		m.pick(m.jobs, m.wake)
	case n < 74:
		m.pick(m.jobs, m.cancel)
	case n < 86:
		time.Sleep(m.seconds(1, 3))
	case n < 92:
		m.clock.step(m.seconds(-5, 5))
	case n < 95:
		m.clock.suspend(m.seconds(1, 5))
	case n < 99 && mayShut:
		m.shutdown()
	case mayShut:
		m.shutdownNow()
	}
}

func TestPoolAgreesWithModel(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		config := queue.Config{
			Workers:      rng.IntN(4),
			KeepAlive:    time.Duration(rng.IntN(3)) * sec,
			Ordered:      rng.IntN(2) == 0,
			KeepPeriodic: rng.IntN(2) == 0,
			DropDelayed:  rng.IntN(2) == 0,
		}
		bubble(t, config, func(r *rig) {
			m := &model{rig: r, config: config, rng: rng}
			for step := 0; step < 150 && !r.Failed(); step++ {
				m.anyOperation(step > 100)
				if m.compare(); r.Failed() {
					r.Logf("seed %d, step %d, %+v", seed, step, config)
				}
			}
			for _, j := range m.jobs {
				close(j.orders)
			}
		})
	}
}
