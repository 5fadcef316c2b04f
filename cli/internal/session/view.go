package session

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/record"
	"github.com/every/every/cli/internal/view"
	"github.com/every/every/runner"
)

// A Screen is how a job is to be shown in the view.
type Screen struct {
	view.Options
	// RerunOnResize and HoldOnFailure are what watch(1) does.
	RerunOnResize, HoldOnFailure bool
}

// NewScreen returns nil if no view was asked for, or there is no terminal for it.
func NewScreen(console *output.Console, o *job.Options, d *job.Definition) *Screen {
	if !o.View.On || !view.Available() {
		return nil
	}
	s := &Screen{Options: o.View.Options}
	s.Schedule, s.Command, s.Interval = d.Describe(d.Schedule.Interval), d.CommandLine(), -1
	s.Ignore, s.MaxOutput = d.Rules.Ignore, d.MaxOutput
	s.Color, s.OutputColor = console.Colors(os.Stdout), true
	if d.Settings.Has("name") {
		s.Command = d.Name
	}
	if kind := d.Schedule.Kind; kind == runner.FixedRate || kind == runner.FixedDelay {
		s.Interval = d.Schedule.Interval
	}
	return s
}

// addInView opens the view and starts the member's job in it.
func (s *session) addInView(m *member, d *job.Definition, o *Screen) error {
	m.job.PTY = d.PTY || !d.Settings.Has("no-pty") && !mistakesPTY(d.Command.Words, d.Command.Dir)
	terminal := new(sharedTerminal)
	if s.input.terminal {
		m.job.Stdin = terminal.openStdin()
	}
	runtime.GOMAXPROCS(1) // waking other threads for each piece of output adds half to the cost of a run
	hideNoColor(s.console, m.job, o.Color)

	shown := &viewer{Printer: m.printer, terminal: terminal, console: s.console, format: &d.Format, hold: o.HoldOnFailure}
	m.Observer = shown
	if err := s.record(m, d); err != nil {
		return err
	}
	if recorder, ok := m.Observer.(*record.Recorder); ok && recorder.ToTerminal() {
		return problem.WithHint(errors.New("the view cannot be used with --record to a terminal"), "name a file")
	}

	// Keys may come before the job has a handle, so they go by way of the session.
	control := func(f func(*runner.Handle)) { s.do(func() { f(m.handle) }) }
	quitStatus := 0
	if d.Rules.HasGoal() {
		quitStatus = 128 + int(syscall.SIGINT)
	}
	v, err := view.Open(o.Options, view.Controls{
		RunNow: func() { control((*runner.Handle).RunNow) },
		Pause:  func(paused bool) { control(func(h *runner.Handle) { h.Pause(paused) }) },
		SetInterval: func(interval time.Duration) string {
			control(func(h *runner.Handle) { h.SetInterval(interval) })
			return d.Describe(interval)
		},
		Resized: func() {
			if o.RerunOnResize {
				control((*runner.Handle).RunNow)
			}
		},
		Quit:      func() { s.do(func() { s.quit(exit.Status{Code: quitStatus}) }) },
		Signal:    view.SignalGroup,
		MayPrompt: terminal.isRunning,
		Divert:    terminal.divert,
		Failed: func(err error) {
			s.do(func() {
				s.quit(exit.Status{Code: runner.StatusError})
				s.say(func() { s.console.Error(err) })
			})
		},
	})
	if err != nil {
		return err
	}
	shown.View = v
	terminal.start(v)
	s.console.Divert(v.Notice)
	s.screen = shown
	if err := s.add(m); err != nil {
		shown.Close()
		return err
	}
	return nil
}

// hideNoColor keeps NO_COLOR from the view, but not from the command or the console.
func hideNoColor(console *output.Console, j *runner.Job, colored bool) {
	if value := view.HideNoColor(); value != "" {
		j.Command.Settings = append(slices.Clip(j.Command.Settings), "NO_COLOR="+value)
		if !colored {
			console.SetColor("never")
		}
	}
}

// A viewer is the observer of a job in the view. The printer still speaks for
// the job, in the footer.
type viewer struct {
	*output.Printer
	*view.View
	terminal *sharedTerminal
	console  *output.Console
	format   *output.Format
	hold     bool
	body     io.Writer // of the run in progress
}

func (v *viewer) Waiting(next time.Time) { v.View.Waiting(next) }

func (v *viewer) Starting(run runner.Run) (runner.Output, error) {
	cols, rows := v.Size()
	v.body = v.terminal.beginRun(v.Begin(run.Number, run.Started), cols, rows)
	return runner.Output{
		Stdout: v.format.Stamp(v.body), Stderr: v.format.Stamp(v.body), Merge: true,
		Background: v.format.Stamp(v.body),
		Hooks:      noticeWriter{v.console}, Cols: cols, Rows: rows, Env: SizeSettings(cols, rows),
	}, nil
}

// SizeSettings returns the variables that tell a command the size of the screen.
func SizeSettings(cols, rows int) []string {
	return []string{"COLUMNS=" + strconv.Itoa(cols), "LINES=" + strconv.Itoa(rows)}
}

func (v *viewer) Finished(r runner.Result) error {
	v.terminal.endRun()
	if r.Err != nil {
		_, _ = fmt.Fprintf(v.body, "every: %v\n", r.Err)
	}
	v.End(view.Result{Exit: r.Exit, Duration: r.Duration, TimedOut: r.TimedOut, Stopped: r.Stopped})
	return v.Printer.Finished(r)
}

func (v *viewer) Notice(err error) { v.Printer.Notice(err) }

func (v *viewer) Ended(outcome runner.Outcome) {
	if v.hold && outcome.Reason == runner.RunFailed {
		<-v.Hold(fmt.Sprintf("the command failed with status %d; press a key to exit", outcome.Status))
	}
	v.Close()
	v.Printer.Ended(outcome)
}

func (v *viewer) Close() {
	v.View.Close()
	v.console.Divert(nil)
}

// A noticeWriter says each line of a hook's output: in the footer, while the
// view is open.
type noticeWriter struct{ console *output.Console }

func (w noticeWriter) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		if line = strings.TrimSpace(line); line != "" {
			w.console.Say(line)
		}
	}
	return len(p), nil
}
