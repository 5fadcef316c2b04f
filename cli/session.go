package cli

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/runner"
)

// A session runs jobs in the foreground until they end, and answers signals
// meanwhile. Its methods belong to one goroutine, which never waits for output;
// others reach it through do.
type session struct {
	console *output.Console
	runner  *runner.Runner
	screen  screen // nil without the view
	reload  func() // nil without a job file

	signals chan os.Signal
	stops   chan os.Signal // Ctrl-Z
	mu      sync.Mutex     // guards calls
	calls   []func()
	called  chan struct{}   // has a value once calls has
	broken  <-chan struct{} // nil once it has been dealt with
	said    chan struct{}   // closed once all that say was given is printed

	live         atomic.Int64 // jobs that have not ended
	cancelled    atomic.Bool  // whether any job was cancelled
	longestGrace time.Duration
	shutdown
}

// A screen has the terminal, and must give it back before we stop or end.
type screen interface {
	Suspend()
	Resume()
	Close()
}

func newSession(console *output.Console, s *spec.Spec) (*session, error) {
	session := &session{
		console: console, shutdown: shutdown{policy: s.Shutdown},
		signals: make(chan os.Signal, 16), stops: make(chan os.Signal, 1), called: make(chan struct{}, 1),
		broken: console.Broken(),
	}
	var err error
	session.runner, err = runner.New(runner.Config{Workers: s.Workers, Ordered: s.File != "", Typed: session.typed})
	if err != nil {
		return nil, err
	}
	notifyEnding(session.signals)
	notifyJobControl(session.stops)
	// With SIGPIPE caught, a closed stdout is an error that we can clean up after.
	signal.Notify(session.signals, syscall.SIGUSR1, syscall.SIGPIPE)
	if s.File != "" {
		signal.Notify(session.signals, syscall.SIGUSR2)
	}
	if !s.Format.Quiet || s.Format.JSON {
		console.WatchReader()
	}
	return session, nil
}

// notifyEnding relays the signals that ask us to end. Those that were ignored on
// entry, as under nohup, stay so.
func notifyEnding(c chan<- os.Signal) {
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// notifyJobControl relays Ctrl-Z, unless that is ignored. An interactive shell
// has $(...) ignore it, and SIGTTIN and SIGTTOU too. A run that inherited those
// could not ask for the terminal, so we catch them instead.
func notifyJobControl(c chan<- os.Signal) {
	if !ignored(syscall.SIGTSTP) {
		signal.Notify(c, syscall.SIGTSTP)
		if runtime.GOMAXPROCS(0) == 1 {
			runtime.GOMAXPROCS(2) // with one, Ctrl-Z in mid-fork would hang us
		}
	}
	for _, sig := range []syscall.Signal{syscall.SIGTTIN, syscall.SIGTTOU} {
		if ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}

// close leaves the runner to the end of the process: a job that was abandoned
// would keep it from closing.
func (s *session) close() {
	if s.screen != nil {
		s.screen.Close()
	}
}

// add starts jobs that have been given their member.
func (s *session) add(jobs ...*runner.Job) ([]*runner.Handle, error) {
	for _, job := range jobs {
		s.longestGrace = max(s.longestGrace, job.Grace)
	}
	s.live.Add(int64(len(jobs)))
	handles, err := s.runner.Add(jobs...)
	if err != nil {
		s.live.Add(-int64(len(jobs)))
	}
	return handles, err
}

// do has f called on the session's goroutine, after those that came before it.
// It does not wait.
func (s *session) do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls = append(s.calls, f); len(s.calls) == 1 {
		s.called <- struct{}{}
	}
}

func (s *session) takeCalls() (calls []func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls, s.calls = s.calls, nil
	return calls
}

func (s *session) after(d time.Duration, f func()) { time.AfterFunc(d, func() { s.do(f) }) }

// say prints in order, but without waiting for a stderr that nobody reads.
func (s *session) say(words func()) {
	before, said := s.said, make(chan struct{})
	s.said = said
	go func() {
		defer close(said)
		if before != nil {
			<-before
		}
		words()
	}()
}

// serve answers signals and calls until done reports true.
func (s *session) serve(done func() bool) {
	for !done() {
		select {
		case sig := <-s.signals:
			s.onSignal(sig.(syscall.Signal))
		case <-s.stops:
			s.suspend()
		case <-s.called:
			for _, f := range s.takeCalls() {
				f()
			}
		case <-s.broken:
			s.broken = nil
			s.onBrokenOutput()
		}
	}
}

// meanwhile returns what read does, unless a signal ends the session first.
func meanwhile[T any](s *session, read func() (T, error)) (value T, err error) {
	done := false
	go func() {
		got, failure := read()
		s.do(func() { value, err, done = got, failure, true })
	}()
	s.serve(func() bool { return done || s.signal != 0 })
	return value, err
}

// failed is the exit of a session that got no further than reading its input.
func (s *session) failed(err error) exit {
	if s.signal != 0 {
		return exit{signal: s.signal}
	}
	return fail(s.console, err)
}

// wait returns when every job has ended. status is asked only if nothing else
// decides how we exit.
func (s *session) wait(status func() int) exit {
	s.serve(func() bool { return s.abandoned || s.live.Load() == 0 && len(s.signals) == 0 })
	if s.said != nil {
		select {
		case <-s.said:
		case <-time.After(outputPatience):
		}
	}
	switch {
	case s.signal != 0:
		return exit{signal: s.signal}
	case s.early != nil && (s.cancelled.Load() || s.abandoned):
		return *s.early
	}
	return exit{status: status()}
}

func (s *session) onSignal(sig syscall.Signal) {
	switch sig {
	case syscall.SIGPIPE:
	case syscall.SIGUSR1:
		for _, job := range s.runner.Jobs() {
			job.RunNow()
		}
	case syscall.SIGUSR2:
		if s.reload != nil && s.stage == 0 {
			s.reload()
		}
	default:
		s.onEnding(sig)
	}
}

// suspend stops us and the runs, until something sends SIGCONT.
func (s *session) suspend() {
	if s.screen != nil {
		s.screen.Suspend()
		defer s.screen.Resume()
	}
	s.console.Aside(func() {
		runner.Suspend(func() {
			stopSelf()
			if len(s.stops) > 0 {
				<-s.stops // a second Ctrl-Z, from before we stopped
			}
		})
	})
}

// A member is one job of a session: the observer that prints it, and keeps its
// status.
type member struct {
	runner.Observer // printer, unless the view stands in front of it

	session *session
	printer *output.Printer
	input   *input
	name    string
	status  int // set once the job has ended
}

// member makes job ready to be added.
func (s *session) member(job *runner.Job, format output.Format, in *input) *member {
	printer := output.NewPrinter(s.console, format, job)
	m := &member{Observer: printer, session: s, printer: printer, input: in, name: format.Name}
	job.Observer, job.Stdin, job.Input = m, in.inherited, in.replayed
	return m
}

func (m *member) Finished(r runner.Result) error {
	err := m.Observer.Finished(r)
	m.input.warnIfUnread(m.session.console)
	return err
}

func (m *member) Ended(outcome runner.Outcome) {
	m.Observer.Ended(outcome)
	m.status = m.printer.Status(outcome)
	if outcome.Reason == runner.Cancelled {
		m.session.cancelled.Store(true)
	}
	if m.session.live.Add(-1) == 0 {
		m.session.do(func() {})
	}
}
