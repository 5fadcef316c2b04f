package output

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// SetLabel changes the format's Label, as when a job's line has moved. It may be
// called at any time.
func (p *Printer) SetLabel(label string) { p.label.Store(&label) }

// subject returns what goes before our words about the job.
func (p *Printer) subject() string {
	if label := *p.label.Load(); label != "" {
		return label + ": "
	}
	return ""
}

func (p *Printer) about(err error) error { return fmt.Errorf("%s%w", p.subject(), err) }

func (p *Printer) say(text string, attribute color.Attribute) {
	p.console.say("every:", p.subject()+text, attribute)
}

// Notice prints a warning about the job.
func (p *Printer) Notice(err error) { p.console.Warn(p.about(err)) }

// Announce says when the first run and the deadline are, if they lie ahead, so
// that a misread time is seen at once.
func (p *Printer) Announce(now time.Time) {
	if p.format.Quiet {
		return
	}
	var parts []string
	for first := range p.job.Preview(now) {
		if first.After(now) {
			parts = append(parts, p.firstRun(when.Describe(first, now)))
		}
		break
	}
	if until := p.job.Rules.Until; !until.IsZero() {
		parts = append(parts, "until "+when.Describe(until, now))
	}
	if parts != nil {
		p.say(strings.Join(parts, "; "), color.Faint)
	}
}

func (p *Printer) firstRun(due string) string {
	if p.job.Schedule.Kind == runner.Once {
		return "runs " + due
	}
	if calendar, ok := p.job.Schedule.Calendar.(fmt.Stringer); ok {
		return "first run " + due + "; " + calendar.String()
	}
	return "first run " + due
}

// An ending is how one run ended.
type ending struct {
	run, status int
	signal      syscall.Signal
	timedOut    bool
}

func (e ending) String() string {
	switch {
	case e.timedOut:
		return fmt.Sprintf("run %d timed out with status %d", e.run, e.status)
	case e.signal != 0:
		return fmt.Sprintf("run %d was killed by %s, with status %d", e.run, signalName(e.signal), e.status)
	case e.status != 0:
		return fmt.Sprintf("run %d failed with status %d", e.run, e.status)
	}
	return fmt.Sprintf("run %d ended with status 0", e.run)
}

// signalName returns a name such as "SIGSEGV (segmentation fault)".
func signalName(sig syscall.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name + " (" + sig.String() + ")"
	}
	return sig.String()
}

// narrate says what there is to say of a finished run.
func (p *Printer) narrate(r *runner.Result) {
	if !r.Stopped {
		p.latest = ending{run: r.Number, status: r.Exit, signal: r.Signal, timedOut: r.TimedOut}
	}
	if r.Exit == 128+int(syscall.SIGPIPE) {
		p.console.checkReader()
	}
	f, rules := &p.format, &p.job.Rules
	shared := f.Label != "" && !f.Detached
	crashed := r.Signal != 0 && r.Signal != syscall.SIGINT && r.Signal != syscall.SIGPIPE && !f.Detached
	switch {
	case r.Err != nil && shared:
		p.console.Error(p.about(fmt.Errorf("%s: %w", p.latest, r.Err)))
	case r.Err != nil:
		p.console.Error(p.about(r.Err))
	case f.Verbose, !r.Failed(), p.console.Err() != nil:
	case shared, crashed:
		p.Notice(errors.New(p.latest.String()))
		p.reported = r.Number
	case r.TimedOut && !f.Quiet && !f.JSON && !explainsTimeouts(rules):
		p.Notice(fmt.Errorf("run %d timed out after %s", r.Number, when.FormatDuration(p.job.Timeout)))
	}
	if f.Verbose {
		p.sayVerbosely(r)
	}
}

// explainsTimeouts reports whether the line at the job's end will tell of a timeout.
func explainsTimeouts(rules *runner.Rules) bool {
	return rules.HasGoal() || rules.UntilFailure || slices.Contains(rules.StopOn, runner.StatusTimeout)
}

func (p *Printer) sayVerbosely(r *runner.Result) {
	how, hue := fmt.Sprintf("exit %d", r.Exit), color.FgRed
	switch {
	case r.TimedOut:
		how += " (timed out)"
	case r.Stopped:
		how, hue = how+" (stopped)", color.FgYellow
	case r.Signal != 0 && !p.format.Detached:
		how += ", by " + signalName(r.Signal) + ","
	case r.Exit == 0:
		hue = color.FgGreen
	}
	line := fmt.Sprintf("run %d: %s in %s, %s late", r.Number, how, when.Roughly(r.Duration), when.Roughly(r.Late))
	if r.Missed > 0 {
		line += ", after " + Plural(r.Missed, "missed slot")
	}
	p.say(line, hue)
}

// explain says why the job ended, if that is not what was to be expected.
func (p *Printer) explain(o runner.Outcome) {
	outputLost := p.console.Err() != nil // whoever owns the console reports that, once
	saidAlready := o.Reason == runner.RunFailed && o.Run == p.reported
	if err := p.Explain(o); err != nil && !outputLost && !saidAlready {
		p.console.Error(p.about(err))
	}
	if p.tally != nil {
		p.tally.missed += o.Missed
	}
	if !outputLost || p.format.Summary {
		p.Summarize()
	}
}

// Summarize prints the summary of the runs so far, if the format has one. Ended
// calls it.
func (p *Printer) Summarize() {
	if p.format.summarizes() {
		for _, line := range p.tally.lines() {
			p.say(line, color.Faint)
		}
	}
}

// Explain returns the line that says why the job failed, or nil if the status of
// its last run says it all.
func (p *Printer) Explain(o runner.Outcome) error {
	rules := &p.job.Rules
	switch o.Reason {
	case runner.RunFailed:
		timedOut := p.latest.run == o.Run && p.latest.timedOut
		return errors.New(ending{run: o.Run, status: o.Status, timedOut: timedOut}.String())
	case runner.OutOfRuns:
		return p.unmetGoal("gave up after", o.Run)
	case runner.OutOfTime:
		if o.Run == 0 {
			return fmt.Errorf("time ran out before any run, with %s", p.missingGoal())
		}
		return p.unmetGoal("time ran out at", o.Run)
	case runner.NeverRan:
		if rules.For != nil || !rules.Until.IsZero() {
			return errors.New("time ran out before any run")
		}
		return errors.New("the run was missed: it was over a minute late")
	}
	return o.Err
}

func (p *Printer) unmetGoal(why string, runs int) error {
	err := fmt.Errorf("%s run %d, with %s", why, runs, p.missingGoal())
	switch {
	case p.latest.run > 0:
		return fmt.Errorf("%w; %s", err, p.latest)
	case p.runs == runs: // otherwise the earlier runs were another keeper's
		return fmt.Errorf("%w; no run ended by itself", err)
	}
	return err
}

// Abandon says that the job's time has run out while its output is stuck. It may
// be called while another method has not returned.
func (p *Printer) Abandon() {
	p.console.Error(p.about(fmt.Errorf("time ran out with %s; the rest of its output is lost, because nothing reads it", p.missingGoal())))
}

// widestCommand is how many columns of the command a message shows.
const widestCommand = 120

// missingGoal returns words such as "no success from make test".
func (p *Printer) missingGoal() string {
	rules := &p.job.Rules
	var wanted []string
	if rules.UntilSuccess || len(rules.RetryOn) > 0 {
		wanted = append(wanted, "success")
	}
	if rules.UntilMatch != nil {
		wanted = append(wanted, "match for '"+rules.UntilMatch.String()+"'")
	}
	if rules.UntilChange {
		wanted = append(wanted, "change")
	}
	if rules.UntilStable > 0 {
		wanted = append(wanted, "stable output")
	}
	return "no " + strings.Join(wanted, " or ") + ` from "` + runewidth.Truncate(CommandLine(&p.job.Command), widestCommand, "...") + `"`
}

// CommandLine returns a command as it would be typed at a shell.
func CommandLine(c *runner.Command) string {
	if len(c.Words) == 1 || c.Shell != nil {
		return strings.Join(c.Words, " ")
	}
	return flags.Quote(c.Words...)
}

// Plural returns a number of things, such as "1 run" or "2 runs".
func Plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
