package output

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/fatih/color"

	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// A tally is what the closing summary tells.
type tally struct {
	runs, failed, missed int
	total, longest       time.Duration
}

// about names the job in err, if there are others.
func (p *Printer) about(err error) error {
	if p.format.Named {
		return fmt.Errorf("%s: %w", p.format.Name, err)
	}
	return err
}

func (p *Printer) say(text string, attribute color.Attribute) {
	if p.format.Named {
		text = p.format.Name + ": " + text
	}
	p.console.say("every:", text, attribute)
}

// Announce says when the first run and the deadline are, if they lie ahead, so
// that a misread time is seen at once.
func (p *Printer) Announce(now time.Time) {
	if p.format.Quiet {
		return
	}
	var parts []string
	for first := range p.job.Preview(now) {
		if first.After(now) {
			what := "first run "
			if p.job.Schedule.Kind == runner.Once {
				what = "runs "
			}
			parts = append(parts, what+when.Describe(first, now))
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

// narrate says what there is to say of a finished run.
func (p *Printer) narrate(r *runner.Result) {
	t := &p.tally
	t.runs++
	t.missed += r.Missed
	t.total += r.Duration
	t.longest = max(t.longest, r.Duration)
	if r.Failed() {
		t.failed++
	}
	if r.Exit == 128+int(syscall.SIGPIPE) {
		p.console.checkReader()
	}
	switch {
	case r.Err != nil:
		p.console.Error(p.about(r.Err))
	case r.TimedOut && !p.format.Verbose && !p.format.Quiet && !p.format.JSON && !p.job.Rules.HasGoal() && !p.job.Rules.UntilFailure:
		p.Notice(fmt.Errorf("run %d timed out after %s", r.Number, when.FormatDuration(p.job.Timeout)))
	}
	if !p.format.Verbose {
		return
	}
	how, hue := fmt.Sprintf("exit %d", r.Exit), color.FgGreen
	switch {
	case r.TimedOut:
		how, hue = how+" (timed out)", color.FgRed
	case r.Stopped:
		how, hue = how+" (stopped)", color.FgYellow
	case r.Exit != 0:
		hue = color.FgRed
	}
	line := fmt.Sprintf("run %d: %s in %s, %s late", r.Number, how, when.Roughly(r.Duration), when.Roughly(r.Late))
	if r.Missed > 0 {
		line += ", after " + Plural(r.Missed, "missed slot")
	}
	p.say(line, hue)
}

// explain says why the job ended, if that is not what was to be expected.
func (p *Printer) explain(o runner.Outcome) {
	if p.console.Err() != nil {
		return // whoever owns the console reports that, once
	}
	if err := Explain(o, &p.job.Rules); err != nil {
		p.console.Error(p.about(err))
	}
	if t := &p.tally; p.format.Verbose {
		line := fmt.Sprintf("%s, %d failed, %s", Plural(t.runs, "run"), t.failed, Plural(t.missed, "missed slot"))
		if t.runs > 0 {
			line += fmt.Sprintf("; mean %s, longest %s", when.Roughly(t.total/time.Duration(t.runs)), when.Roughly(t.longest))
		}
		p.say(line, color.Faint)
	}
}

// Explain returns the line that says why a job failed, or nil if the status of
// its last run says it all.
func Explain(o runner.Outcome, rules *runner.Rules) error {
	switch o.Reason {
	case runner.RunFailed:
		return fmt.Errorf("run %d failed with status %d", o.Run, o.Status)
	case runner.OutOfRuns:
		return fmt.Errorf("gave up after run %d, with no %s", o.Run, goals(rules))
	case runner.OutOfTime:
		if o.Run == 0 {
			return fmt.Errorf("time ran out before any run, with no %s", goals(rules))
		}
		return fmt.Errorf("time ran out at run %d, with no %s", o.Run, goals(rules))
	case runner.NeverRan:
		if rules.For != nil || !rules.Until.IsZero() {
			return errors.New("time ran out before any run")
		}
		return errors.New("the run was missed: it was over a minute late")
	}
	return o.Err
}

func goals(rules *runner.Rules) string {
	var wanted []string
	if rules.UntilSuccess {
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
	return strings.Join(wanted, " or ")
}

// Plural returns a number of things, such as "1 run" or "2 runs".
func Plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
