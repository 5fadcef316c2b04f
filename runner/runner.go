package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/every/every/queue"
	"github.com/every/every/runner/internal/proc"
)

// Config sets up a [Runner]. The zero value is ready to use.
type Config struct {
	// Workers, if positive, is the most runs there may be at once, over all jobs.
	Workers int
	// Ordered makes jobs that are due together start in the order they were added.
	Ordered bool
	// Clock, if nil, is [queue.SystemClock].
	Clock queue.Clock
	// Typed, if set, is called when a run that held the terminal has ended as
	// Ctrl-C or Ctrl-\ would end it, with the signal that we did not get. The
	// job goes on only once it has returned.
	Typed func(syscall.Signal)
}

// A Runner holds jobs on one pool. Its methods may be called at the same time,
// and from an [Observer]; Close is the exception to both.
type Runner struct {
	pool    *queue.Pool
	endings *queue.Pool // for Observer.Ended, which must not wait for a worker
	retries *retryQueue
	clocks  *clocks
	null    *os.File
	typed   func(syscall.Signal)
	launch  func(*proc.Spec) (process, error)
	live    sync.WaitGroup
	added   atomic.Uint64

	mu        sync.Mutex // guards the rest; taken after a job's mu
	jobs      map[*activeJob]struct{}
	alarms    *queue.Pool       // for deadlines, which must not wait for a worker
	shutdowns []func(*Job) bool // the argument of each call of Shutdown
	closed    bool
}

// New returns a runner with no jobs. It must be closed.
func New(config Config) (*Runner, error) {
	if config.Clock == nil {
		config.Clock = queue.SystemClock()
	}
	r := &Runner{
		retries: newRetryQueue(),
		clocks:  newClocks(config.Clock),
		typed:   config.Typed,
		launch:  launchProcess,
		jobs:    map[*activeJob]struct{}{},
	}
	var nullErr, poolErr, endingsErr error
	r.null, nullErr = os.OpenFile(os.DevNull, os.O_RDWR, 0)
	r.pool, poolErr = queue.New(queue.Config{Workers: config.Workers, Ordered: config.Ordered, Clock: config.Clock})
	r.endings, endingsErr = queue.New(queue.Config{Ordered: true, Clock: queue.GoClock()})
	if err := cmp.Or(nullErr, poolErr, endingsErr); err != nil {
		r.Close()
		return nil, err
	}
	proc.AdoptOrphans()
	return r, nil
}

// Add starts jobs, all as of one instant, or none if one is not valid. Their
// observers may be called before it returns. A job that an earlier Shutdown or
// Interrupt would have cancelled ends at once as [Cancelled], with no run.
func (r *Runner) Add(jobs ...*Job) ([]*Handle, error) {
	for _, job := range jobs {
		if err := job.validate(); err != nil {
			return nil, err
		}
	}
	now := r.clocks.read()
	handles := make([]*Handle, len(jobs))
	for i, job := range jobs {
		handles[i] = &Handle{r.newActiveJob(job, now)}
	}
	if !r.remember(handles) {
		return nil, errors.New("runner: closed")
	}
	for _, h := range handles {
		if h.Job().Added != nil {
			h.Job().Added(h)
		}
		h.active.begin(now)
	}
	return handles, nil
}

func (r *Runner) newActiveJob(job *Job, now reading) *activeJob {
	j := &activeJob{
		runner:   r,
		job:      job,
		command:  commandCache{job: job},
		observer: job.Observer,
		plan:     newPlan(&job.Schedule, &job.Rules, job.Progress.Next, now),
		progress: job.Progress,
		rank:     r.added.Add(1),
		paused:   job.Paused,
		busy:     1,
	}
	if j.observer == nil {
		j.observer = noObserver{}
	}
	return j
}

// remember lists new jobs, unless the runner is closed.
func (r *Runner) remember(handles []*Handle) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	r.live.Add(len(handles))
	for _, h := range handles {
		r.jobs[h.active] = struct{}{}
	}
	return true
}

func (r *Runner) forget(j *activeJob) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.jobs, j)
	r.live.Done()
}

// Jobs returns the jobs that have not ended, in no particular order.
func (r *Runner) Jobs() []*Handle {
	r.mu.Lock()
	defer r.mu.Unlock()
	handles := make([]*Handle, 0, len(r.jobs))
	for j := range r.jobs {
		handles = append(handles, &Handle{j})
	}
	return handles
}

// Shutdown cancels, all at one instant, every job that keep does not accept, and
// any such job that is added later. A nil keep accepts none. Runs in progress are
// left to finish.
func (r *Runner) Shutdown(keep func(*Job) bool) {
	r.addShutdown(keep)
	for _, h := range r.Jobs() {
		if r.cancels(h.Job()) {
			h.Cancel()
		}
	}
}

// KeptBy returns the argument of [Runner.Shutdown] that applies a pool's policy to
// jobs. A single run counts as not yet due until it has started.
func KeptBy(policy queue.ShutdownPolicy) func(*Job) bool {
	return func(job *Job) bool { return policy.Keeps(job.Schedule.Kind != Once) }
}

// Interrupt is Shutdown(nil), and then stops the runs in progress as
// [Handle.Interrupt] does.
func (r *Runner) Interrupt(sig syscall.Signal) {
	r.addShutdown(nil)
	for _, h := range r.Jobs() {
		h.Interrupt(sig)
	}
}

func (r *Runner) addShutdown(keep func(*Job) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shutdowns = append(r.shutdowns, keep)
}

// cancels reports whether any shutdown so far applies to job.
func (r *Runner) cancels(job *Job) bool {
	r.mu.Lock()
	shutdowns := r.shutdowns
	r.mu.Unlock()
	return slices.ContainsFunc(shutdowns, func(keep func(*Job) bool) bool { return keep == nil || !keep(job) })
}

// Close waits for every job to end, and frees what the runner holds.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.live.Wait()
	for _, pool := range []*queue.Pool{r.pool, r.endings, r.alarms} {
		if pool != nil {
			pool.ShutdownNow()
			_ = pool.AwaitTermination(context.Background()) // fails only with its context
		}
	}
	r.null.Close()
}
