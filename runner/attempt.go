package runner

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/every/every/queue"
	"github.com/every/every/runner/internal/proc"
)

// An attempt is a run and then its hooks: one process at a time.
type attempt struct {
	Run
	task  *jobTask
	began reading

	// These are guarded by the job's mu.
	planBefore plan // as it was before this run took its slot
	announced  bool // Observer.Starting has been called
	overran    bool // an OverrunError has been sent
	finished   bool // only hooks are left

	mu      sync.Mutex // guards the rest
	current process
	signal  syscall.Signal // once set, no further process starts
}

var errStopped = errors.New("stopped before it began")

func (a *attempt) stop(sig syscall.Signal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.signal = sig
	if a.current != nil {
		a.current.Stop(sig)
	}
}

// stopSignal returns the signal that the attempt was stopped with, or 0.
func (a *attempt) stopSignal() syscall.Signal {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.signal
}

// startProcess calls launch, unless the attempt has been stopped or its streams
// could not be made. The caller must pass the process to supervise.
func (j *activeJob) startProcess(a *attempt, streams *wiring, launch func() (process, error)) (process, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.signal != 0 {
		return nil, errStopped
	}
	if streams.err != nil {
		return nil, streams.err
	}
	p, err := launch()
	if err != nil {
		return nil, err
	}
	a.current = p
	j.processes.Add(1)
	return p, nil
}

// perform makes one run, from the observer's Starting to the end of its hooks.
func (j *activeJob) perform(ctx context.Context, a *attempt) {
	out, err := j.announce(ctx, a)
	if err != nil {
		return
	}
	r := j.run(ctx, a, out)
	j.record(a, &r)
	j.notify(func(o Observer) { err = o.Finished(r.Result) })
	if err == nil {
		j.runHooks(a, &r, out)
	} else {
		j.update(func() { j.abort(err) })
	}
	j.release(a)
	if out.Done != nil {
		j.notify(func(Observer) { out.Done() })
	}
}

// matchLinger is how long a run goes on after a match. One that was about to
// end gets to do so, with its own status.
const matchLinger = 100 * time.Millisecond

// run starts the command, and returns when it has ended and its output has been
// written.
func (j *activeJob) run(ctx context.Context, a *attempt, out Output) report {
	var r report
	seen := newInspection(j.job, a)
	spec := j.newSpec()
	var streams wiring
	var p process
	start := func() (err error) {
		spec.Env = withSettings(withRun(j.command.environment(), &a.Run, j.failures()), out.Env)
		streams = wiring{null: j.runner.null, background: &j.background}
		spec.Files = streams.forRun(j.job, out, seen)
		p, err = j.startProcess(a, &streams, func() (process, error) { return j.command.start(spec, j.runner.launch) })
		if err != nil {
			streams.background = nil // nothing can write to them
			streams.close()
		}
		return err
	}

	err := start()
	if proc.IsShortage(err) {
		queue.Started(ctx) // other jobs may need less
		err = j.retry(err, func() bool { return j.outcome.Reason != 0 }, func() error {
			a.postpone(j.runner.clocks.read())
			return start()
		})
		r.NeverStarted = proc.IsShortage(err) || errors.Is(err, errStopped)
	}
	if !r.NeverStarted {
		j.started(ctx)
	}
	r.Run = a.Run
	if err != nil {
		j.startFailed(a, &r, err)
		r.end = j.runner.clocks.read()
	} else {
		out.started(p)
		seen.afterMatch(func() {
			j.update(j.matchFound)
			time.AfterFunc(matchLinger, func() { p.Stop(syscall.SIGTERM) })
		})
		j.supervise(p, &r.Result, func() bool { return a.stopSignal() != 0 || seen.hasMatched() })
		r.end = j.runner.clocks.read()
		j.closeStreams(&streams)
	}
	r.Duration = r.end.steady.Sub(a.began.steady)
	seen.complete(&r)
	return r
}

// closeStreams is for those of a process that has ended. A start that was put off
// may be waiting for their descriptors.
func (j *activeJob) closeStreams(streams *wiring) {
	streams.close()
	j.runner.retries.resourcesFreed()
}

// postpone moves the run's start to now.
func (a *attempt) postpone(now reading) {
	a.Late += now.steady.Sub(a.began.steady)
	a.Started = now.wall.In(a.Started.Location())
	a.began = now
}

// startFailed says in r why there was no process.
func (j *activeJob) startFailed(a *attempt, r *report, err error) {
	r.Exit = StatusError
	switch {
	case r.NeverStarted:
		r.Stopped = true
		if errors.Is(err, errStartTimeout) {
			r.fatal = err
		}
	case errors.Is(err, errStopped):
		r.Exit, r.Stopped = 128+int(a.stopSignal()), true
	default:
		r.fatal = j.job.Command.checkDir()
		if r.fatal != nil {
			return
		}
		r.Err = err
		if failure, ok := errors.AsType[*StartError](err); ok {
			r.Exit = failure.Status()
		}
	}
}

// supervise waits for p, and says in r how it ended. The job's timeout applies
// unless p is being stopped anyway.
func (j *activeJob) supervise(p process, r *Result, stopping func() bool) {
	var overdue atomic.Bool
	if j.job.Timeout > 0 {
		timer := time.AfterFunc(j.job.Timeout, func() {
			if !stopping() {
				overdue.Store(true)
				p.Stop(syscall.SIGTERM)
			}
		})
		defer timer.Stop()
	}
	exit := p.Wait()
	j.processes.Done()
	j.runner.retries.resourcesFreed()

	r.Exit = exit.Status
	switch {
	case exit.Stopped && overdue.Load():
		r.Exit, r.TimedOut = StatusTimeout, true
	case j.runner.relayTypedKey(exit), exit.Stopped:
		r.Stopped = true
	default:
		r.Signal = exit.Signal
	}
}
