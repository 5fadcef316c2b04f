package cli

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/cli/internal/view"
	"github.com/every/every/runner"
)

// screenOptions is how a job is to be shown in the view.
type screenOptions struct {
	view.Options
	rerunOnResize bool
	holdOnFailure bool
}

// viewOptions returns nil if no view was asked for, or there is no terminal for it.
func viewOptions(console *output.Console, s *spec.Spec, job *runner.Job) *screenOptions {
	if !s.View.On || !output.IsTerminal(os.Stdout) {
		return nil
	}
	o := view.Options{
		Schedule: s.Describe(job.Schedule.Interval), Command: spec.Quote(s.Words), Interval: -1,
		Diff: map[string]view.DiffMode{"word": view.DiffWord, "line": view.DiffLine, "permanent": view.DiffPermanent}[s.View.Diff],
		Plot: s.View.Plot, PlotPattern: s.View.Pattern, Ignore: job.Rules.Ignore,
		History: s.View.History, MaxOutput: s.MaxOutput,
		Color: console.Colors(os.Stdout), OutputColor: true,
	}
	if len(s.Words) == 1 || job.Command.Shell != nil {
		o.Command = strings.Join(s.Words, " ")
	}
	if s.Has("name") {
		o.Command = s.Format.Name
	}
	if kind := job.Schedule.Kind; kind == runner.FixedRate || kind == runner.FixedDelay {
		o.Interval = job.Schedule.Interval
	}
	return &screenOptions{Options: o}
}

// runInView opens the view and starts the member's job in it.
func runInView(session *session, m *member, s *spec.Spec, job *runner.Job, o *screenOptions) error {
	job.Terminal = runner.TerminalNever
	job.PTY = job.PTY || !s.Has("no-pty")
	runtime.GOMAXPROCS(1) // waking other threads for each piece of output adds half to the cost of a run
	hideNoColor(session.console, job, o.Color)

	// Keys may come before the job has a handle, so they go by way of the session.
	var handle *runner.Handle
	control := func(f func(*runner.Handle)) { session.do(func() { f(handle) }) }
	quitStatus := 0
	if job.Rules.HasGoal() {
		quitStatus = 128 + int(syscall.SIGINT)
	}
	v, err := view.Open(o.Options, view.Controls{
		RunNow: func() { control((*runner.Handle).RunNow) },
		Pause:  func(paused bool) { control(func(h *runner.Handle) { h.Pause(paused) }) },
		SetInterval: func(d time.Duration) string {
			control(func(h *runner.Handle) { h.SetInterval(d) })
			return s.Describe(d)
		},
		Resized: func() {
			if o.rerunOnResize {
				control((*runner.Handle).RunNow)
			}
		},
		Quit:   func() { session.do(func() { session.quit(exit{status: quitStatus}) }) },
		Signal: func(sig syscall.Signal) { _ = syscall.Kill(0, sig) }, // as the terminal would have
		Failed: func(err error) {
			session.do(func() {
				session.quit(exit{status: runner.StatusError})
				session.say(func() { session.console.Error(err) })
			})
		},
	})
	if err != nil {
		return err
	}
	shown := &viewer{Printer: m.printer, View: v, console: session.console, format: &s.Format, hold: o.holdOnFailure}
	session.console.Divert(v.Notice)
	session.screen, m.Observer = shown, shown
	handles, err := session.add(job)
	if err != nil {
		shown.Close()
		return err
	}
	handle = handles[0]
	return nil
}

// hideNoColor keeps NO_COLOR from tcell, which would take the colour out of the
// command's output as well as our words. The command still gets it.
func hideNoColor(console *output.Console, job *runner.Job, colored bool) {
	if value := os.Getenv("NO_COLOR"); value != "" {
		job.Command.Settings = append(job.Command.Settings, "NO_COLOR="+value)
		if !colored {
			console.SetColor("never")
		}
		os.Unsetenv("NO_COLOR")
	}
}

// A viewer is the observer of a job in the view. The printer still speaks for
// the job, in the footer.
type viewer struct {
	*output.Printer
	*view.View
	console *output.Console
	format  *output.Format
	hold    bool
	body    io.Writer // of the run in progress
}

func (v *viewer) Waiting(next time.Time) { v.View.Waiting(next) }

func (v *viewer) Starting(run runner.Run) (runner.Output, error) {
	v.body = v.Begin(run.Number, run.Started)
	cols, rows := v.Size()
	return runner.Output{
		Stdout: v.format.Stamp(v.body), Stderr: v.format.Stamp(v.body), Merge: true,
		Hooks: noticeWriter{v.console}, Cols: cols, Rows: rows, Env: sizeSettings(cols, rows),
	}, nil
}

func sizeSettings(cols, rows int) []string {
	return []string{"COLUMNS=" + strconv.Itoa(cols), "LINES=" + strconv.Itoa(rows)}
}

func (v *viewer) Finished(r runner.Result) error {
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
