package runner

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/every/every/runner/internal/proc"
)

// A process is a [proc.Process], or a test's stand-in for one.
type process interface {
	Wait() proc.Exit
	Stop(syscall.Signal)
}

// An attempt is a run and then its hooks: one process at a time.
type attempt struct {
	Run
	lane  *lane
	began reading

	mu      sync.Mutex // guards the rest
	current process
	halt    syscall.Signal // once set, no further process starts
}

var (
	errHalted   = errors.New("stopped before it began")
	errTerminal = errors.New("the command needs the terminal, and is stopped until it can have it")
)

func (a *attempt) stop(sig syscall.Signal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.halt = sig
	if a.current != nil {
		a.current.Stop(sig)
	}
}

func (a *attempt) halted() syscall.Signal {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.halt
}

// start calls launch, unless the attempt has been stopped.
func (a *attempt) start(launch func() (process, error)) (_ process, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.halt != 0 {
		return nil, errHalted
	}
	a.current, err = launch()
	return a.current, err
}

// perform makes one run, from the observer's Starting to the end of its hooks.
func (s *series) perform(ctx context.Context, a *attempt) {
	var out Output
	var err error
	s.notifyInTurn(ctx, func(o Observer) { out, err = o.Starting(a.Run) })
	if err == nil {
		r := s.run(ctx, a, out)
		s.settle(a, &r)
		s.notify(func(o Observer) { err = o.Finished(r.Result) })
		if err == nil && r.Failed() {
			s.hook(a, &r, out, "failure", s.job.OnFailure)
		}
		if err == nil && r.Changed && !r.Stopped {
			s.hook(a, &r, out, "change", s.job.OnChange)
		}
	}
	if err != nil {
		s.change(func() { s.abort(err) })
	}
}

// matchLinger is how long a run goes on after a match. One that was about to
// end gets to do so, with its own status.
const matchLinger = 100 * time.Millisecond

func (s *series) run(ctx context.Context, a *attempt, out Output) report {
	r := report{Result: Result{Run: a.Run}}
	seen := newInspection(s.job, a)
	streams := wiring{null: s.runner.null}
	spec := s.spec()
	spec.Env = s.command.environment(&a.Run, out.Env)
	spec.Files = streams.forRun(s.job, out, seen)

	p, err := a.start(func() (process, error) {
		if streams.err != nil {
			return nil, streams.err
		}
		return s.command.start(spec, s.runner.launch)
	})
	s.handOver(ctx)
	if err != nil {
		s.notStarted(a, &r, err)
	} else {
		seen.afterMatch(func() {
			s.change(func() { s.end(Cancelled) }) // until the run is judged
			time.AfterFunc(matchLinger, func() { p.Stop(syscall.SIGTERM) })
		})
		s.supervise(p, &r.Result, func() bool { return a.halted() != 0 || seen.hasMatched() })
	}
	r.end = s.runner.clocks.read()
	r.Duration = r.end.steady.Sub(a.began.steady)
	streams.close()
	seen.complete(&r)
	return r
}

func (s *series) spec() *proc.Spec {
	var told sync.Once
	return &proc.Spec{
		Dir: s.job.Command.Dir, Umask: s.job.Command.Umask,
		Terminal: proc.Terminal(s.job.Terminal), Grace: s.job.Grace,
		Denied: func() { told.Do(func() { s.notice(errTerminal) }) },
	}
}

func (s *series) notStarted(a *attempt, r *report, err error) {
	if errors.Is(err, errHalted) {
		r.Exit, r.Stopped = 128+int(a.halted()), true
	} else if r.fatal = s.job.Command.checkDir(); r.fatal != nil {
		r.Exit = StatusError
	} else {
		r.Exit, r.Err = StatusError, err
		if failure, ok := errors.AsType[*StartError](err); ok {
			r.Exit = failure.Status()
		}
	}
}

// supervise waits for p, and says in r how it ended. The job's timeout applies
// unless p is being stopped anyway.
func (s *series) supervise(p process, r *Result, stopping func() bool) {
	var overdue atomic.Bool
	if s.job.Timeout > 0 {
		timer := time.AfterFunc(s.job.Timeout, func() {
			if !stopping() {
				overdue.Store(true)
				p.Stop(syscall.SIGTERM)
			}
		})
		defer timer.Stop()
	}
	exit := p.Wait()
	switch {
	case exit.Stopped && overdue.Load():
		r.Exit, r.TimedOut = StatusTimeout, true
	case exit.Typed != 0 && s.runner.typed != nil:
		r.Exit, r.Stopped = exit.Status, true
		s.runner.typed(exit.Typed)
	default:
		r.Exit, r.Stopped = exit.Status, exit.Stopped
	}
}

// hook runs line, if there is one, and reports its failure.
func (s *series) hook(a *attempt, after *report, out Output, occasion, line string) {
	if line == "" {
		return
	}
	streams := wiring{null: s.runner.null}
	spec := s.spec()
	spec.Path, spec.Args = proc.Shell, []string{"sh", "-c", line}
	spec.Env = s.command.environment(&a.Run, []string{"EVERY_EXIT=" + strconv.Itoa(after.Exit)})
	both := streams.output(out.Hooks)
	spec.Files = [3]uintptr{streams.feed(after.Stdout.Reader()), both, both}

	var r Result
	p, err := a.start(func() (process, error) {
		if streams.err != nil {
			return nil, streams.err
		}
		return s.runner.launch(spec)
	})
	if err == nil {
		s.supervise(p, &r, func() bool { return a.halted() != 0 })
	}
	streams.close()
	switch {
	case r.TimedOut:
		err = errors.New("timed out")
	case r.Failed():
		err = fmt.Errorf("exit status %d", r.Exit)
	case err == nil, errors.Is(err, errHalted):
		return
	}
	s.notice(fmt.Errorf("the on-%s hook failed after run %d: %w", occasion, a.Number, err))
}

func (s *series) notice(err error) { s.notify(func(o Observer) { o.Notice(err) }) }
