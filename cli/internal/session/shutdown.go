package session

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// shutdown is how far a session has got with ending early.
type shutdown struct {
	policy    job.Shutdown
	stage     job.Stage      // 0 until it begins
	signal    syscall.Signal // the first, which we die of
	early     *exit.Status   // the exit if no signal but something else cut a job short
	counted   time.Time      // when the last signal that counted came
	hungUp    bool
	echoes    int // signals that we have sent ourselves, and have yet to get
	abandoned bool
}

const (
	// sameSignal is how close two signals are if they count as one: timeout(1)
	// sends one to us and one to our group.
	sameSignal = 100 * time.Millisecond
	// lingering is how long a run may take to stop before we say so.
	lingering = 300 * time.Millisecond
	// outputTimeout is how long we wait for a reader once the runs are dead.
	outputTimeout = time.Second
	// lastWords is how long a run may go on once nobody reads its output. One
	// that has printed all it had to gets to end with its own status.
	lastWords = 200 * time.Millisecond
)

func (s *session) onEnding(sig syscall.Signal) {
	if s.echoes > 0 {
		s.echoes--
		return
	}
	repeated := sig == syscall.SIGHUP && s.hungUp
	s.hungUp = s.hungUp || sig == syscall.SIGHUP
	if repeated || s.signal != 0 && time.Since(s.counted) < sameSignal {
		return
	}
	s.counted = time.Now()
	stage := min(s.stage+1, job.Kill)
	if s.signal == 0 {
		s.signal, stage = sig, max(stage, s.policy.First)
	}
	s.enter(stage, sig)
}

// typed takes a Ctrl-C that reached only a run as our own, and passes it on to
// our group, as the terminal would have. It returns once it has had its effect.
func (s *session) typed(sig syscall.Signal) {
	if signal.Ignored(sig) {
		return
	}
	done := make(chan struct{})
	s.do(func() {
		defer close(done)
		s.onEnding(sig)
		if syscall.Kill(0, sig) == nil {
			s.echoes++
		}
	})
	<-done
}

// quit stops the jobs, and ends with the given exit if that cuts any short.
func (s *session) quit(end exit.Status) {
	if s.early == nil {
		s.early = &end
	}
	s.enter(job.Interrupt, syscall.SIGTERM)
}

func (s *session) onBrokenOutput() {
	if s.early == nil {
		s.early = &exit.Status{Signal: syscall.SIGPIPE}
		if err := s.console.Err(); err != nil {
			s.early = &exit.Status{Code: runner.StatusError} // Main knows what to make of it
		}
	}
	s.runner.Shutdown(nil)
	s.reload = nil
	s.after(lastWords, func() { s.enter(job.Interrupt, syscall.SIGTERM) })
}

// enter goes on to a later stage.
func (s *session) enter(stage job.Stage, sig syscall.Signal) {
	if stage <= s.stage {
		return
	}
	s.stage = stage
	if stage == job.Wait {
		s.letFinish(sig)
		return
	}
	// We give up on a reader only once the runs have been killed, even if we were
	// suspended while the grace period passed.
	if stage == job.Kill {
		sig = syscall.SIGKILL
		s.after(outputTimeout, func() { s.abandoned = true })
	} else {
		s.after(s.longestGrace, func() { s.enter(job.Kill, sig) })
	}
	s.runner.Interrupt(sig)
	if s.screen != nil {
		s.screen.Close()
	}
	s.after(lingering, func() {
		if running := s.describe((*runner.Handle).Running); running != "" && s.stage == job.Interrupt && s.broken != nil {
			s.linger(fmt.Sprintf("waiting up to %s for %s to stop; Ctrl-C again to kill", when.FormatDuration(s.longestGrace), running))
		}
	})
}

// letFinish cancels the jobs that the policy does not keep.
func (s *session) letFinish(sig syscall.Signal) {
	kept := func(job *runner.Job) bool {
		if job.Schedule.Kind == runner.Once {
			return s.policy.KeepDelayed
		}
		return s.policy.KeepPeriodic
	}
	if s.early == nil { // otherwise all are cancelled already
		s.runner.Shutdown(kept)
	}
	bound := ""
	if timeout := s.policy.Timeout; timeout != nil {
		bound = " up to " + when.FormatDuration(*timeout)
		s.after(*timeout, func() { s.enter(job.Interrupt, sig) })
	}
	if left := s.describe(func(h *runner.Handle) bool { return kept(h.Job()) || h.Running() }); left != "" {
		s.linger(fmt.Sprintf("waiting%s for %s to finish; Ctrl-C again to interrupt", bound, left))
	}
}

// linger says why we are still here, below the ^C that a terminal has echoed.
func (s *session) linger(text string) {
	echoed := s.signal == syscall.SIGINT && s.screen == nil && output.IsTerminal(os.Stderr)
	s.say(func() {
		if echoed {
			s.console.Aside(func() { fmt.Fprintln(os.Stderr) })
		}
		s.console.Say(text)
	})
}

// describe names the job that include accepts, or says how many there are.
func (s *session) describe(include func(*runner.Handle) bool) string {
	count, name := 0, ""
	for _, handle := range s.runner.Jobs() {
		if include(handle) {
			count++
			name = handle.Job().Observer.(*member).name
		}
	}
	if count > 1 {
		return output.Plural(count, "job")
	}
	return name
}
