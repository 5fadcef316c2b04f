package runner

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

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
	pool   *queue.Pool
	clocks *clocks
	null   *os.File
	typed  func(syscall.Signal)
	launch func(*proc.Spec) (process, error)
	live   sync.WaitGroup
	added  atomic.Uint64
	kept   atomic.Pointer[func(*Job) bool] // nil until a shutdown

	mu     sync.Mutex // guards the rest; taken after a series' mu
	series map[*series]struct{}
	alarms *queue.Pool // for deadlines, which must not wait for a worker
	ending []*series   // ended from outside, and yet to tell their observers
	closed bool
}

// New returns a runner with no jobs. It must be closed.
func New(config Config) (*Runner, error) {
	if config.Clock == nil {
		config.Clock = queue.SystemClock()
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	pool, err := queue.New(queue.Config{Workers: config.Workers, Ordered: config.Ordered, Clock: config.Clock})
	if err != nil {
		null.Close()
		return nil, err
	}
	proc.AdoptOrphans()
	return &Runner{
		pool: pool, clocks: newClocks(config.Clock), null: null, typed: config.Typed,
		launch: launchProcess, series: map[*series]struct{}{},
	}, nil
}

// Add starts jobs, all as of one instant, or none if one is not valid. Their
// observers may be called before it returns.
func (r *Runner) Add(jobs ...*Job) ([]*Handle, error) {
	for _, job := range jobs {
		if err := job.validate(); err != nil {
			return nil, err
		}
	}
	now := r.clocks.read()
	handles := make([]*Handle, len(jobs))
	for i, job := range jobs {
		s := &series{runner: r, job: job, observer: job.Observer, plan: newPlan(job, now), progress: job.Progress, busy: 1}
		s.command.job, s.rank = job, r.added.Add(1)
		if s.observer == nil {
			s.observer = noObserver{}
		}
		handles[i] = &Handle{s}
	}
	if !r.remember(handles) {
		return nil, errors.New("runner: closed")
	}
	for _, h := range handles {
		h.series.begin(now)
	}
	return handles, nil
}

func (r *Runner) remember(handles []*Handle) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	r.live.Add(len(handles))
	for _, h := range handles {
		r.series[h.series] = struct{}{}
	}
	return true
}

func (r *Runner) forget(s *series) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.series, s)
	r.live.Done()
}

// Jobs returns the jobs that have not ended, in no particular order.
func (r *Runner) Jobs() []*Handle {
	r.mu.Lock()
	defer r.mu.Unlock()
	handles := make([]*Handle, 0, len(r.series))
	for s := range r.series {
		handles = append(handles, &Handle{s})
	}
	return handles
}

// Shutdown cancels, all at one instant, every job that keep does not accept. A
// nil keep accepts none. Runs in progress are left to finish.
func (r *Runner) Shutdown(keep func(*Job) bool) {
	r.kept.Store(&keep)
	for _, h := range r.Jobs() {
		if r.cancels(h.Job()) {
			h.Cancel()
		}
	}
}

func (r *Runner) cancels(job *Job) bool {
	keep := r.kept.Load()
	return keep != nil && (*keep == nil || !(*keep)(job))
}

// Interrupt cancels every job at one instant, and then stops their runs as
// [Handle.Interrupt] does.
func (r *Runner) Interrupt(sig syscall.Signal) {
	r.kept.Store(new(func(*Job) bool))
	for _, h := range r.Jobs() {
		h.Interrupt(sig)
	}
}

// Close waits for every job to end, and frees what the runner holds.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.live.Wait()
	for _, pool := range []*queue.Pool{r.pool, r.alarms} {
		if pool != nil {
			pool.ShutdownNow()
			_ = pool.AwaitTermination(context.Background()) // fails only with its context
		}
	}
	r.null.Close()
}

// alarm calls f at the given moment, even if every worker is busy.
func (r *Runner) alarm(at moment, f func()) (_ *queue.Task, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.alarms == nil {
		if r.alarms, err = queue.New(queue.Config{Workers: 1, Clock: r.clocks.source}); err != nil {
			return nil, err
		}
	}
	return r.alarms.Repeat(r.clocks.due(at), func(context.Context) (queue.Due, error) {
		f()
		return queue.Due{}, queue.ErrDone
	})
}

// finishLater has s finished on another goroutine: one for all that end together.
func (r *Runner) finishLater(s *series) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ending = append(r.ending, s); len(r.ending) > 1 {
		return
	}
	go func() {
		r.mu.Lock()
		batch := r.ending
		r.ending = nil
		r.mu.Unlock()
		for _, s := range batch {
			s.finish()
		}
	}()
}

// Suspend stops every run of every Runner and takes back the terminal, calls
// meanwhile, and then lets them go on.
func Suspend(meanwhile func()) { proc.Suspend(meanwhile) }

// A Handle controls one job. Its methods return at once, and do nothing once
// the job has ended.
type Handle struct{ series *series }

// Job returns the job as it was added.
func (h *Handle) Job() *Job { return h.series.job }

// Running reports whether a run, or one of its hooks, is in progress.
func (h *Handle) Running() bool {
	h.series.mu.Lock()
	defer h.series.mu.Unlock()
	return len(h.series.running) > 0
}

// Cancel ends the job once the runs in progress and their hooks have finished.
func (h *Handle) Cancel() {
	s := h.series
	s.change(func() { s.end(Cancelled) })
}

// Interrupt cancels the job and sends sig to the process group of each run in
// progress. Once the command has gone the rest of its group gets SIGTERM, and
// what is alive after [Job.Grace] gets SIGKILL.
func (h *Handle) Interrupt(sig syscall.Signal) {
	s := h.series
	s.change(func() {
		s.end(Cancelled)
		s.stopRuns(sig, nil)
	})
}

// RunNow asks for a run as soon as there is room for one. It counts like any
// other, but does not move a fixed rate or a calendar.
func (h *Handle) RunNow() { h.adjust(func(s *series) { s.extra = true }) }

// Pause holds back due runs, or lets them go on. Deadlines pass regardless.
func (h *Handle) Pause(paused bool) { h.adjust(func(s *series) { s.paused = paused }) }

// SetInterval changes a fixed rate or delay, starting with the wait in progress.
func (h *Handle) SetInterval(d time.Duration) {
	h.adjust(func(s *series) { s.plan.setInterval(max(d, 0), s.runner.clocks.read()) })
}

// SetRank sets the job's place among jobs that are due together: lower goes
// first. Until then, ranks count from 1 in the order that jobs were added.
func (h *Handle) SetRank(rank uint64) {
	s := h.series
	s.change(func() {
		s.rank = rank
		for _, l := range s.lanes() {
			l.task.SetRank(rank)
		}
	})
}

func (h *Handle) adjust(f func(*series)) {
	s := h.series
	s.change(func() {
		f(s)
		s.wake()
	})
}
