package output

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// A Printer is the [runner.Observer] that prints one job.
type Printer struct {
	console *Console
	format  Format
	job     *runner.Job

	label atomic.Pointer[string]

	live      []liveRun      // runs whose lines are being written
	last      *runner.Result // the run to print at the end, under Last
	baseline  uint64         // the digest that Changes compares with; 0 if there is none yet
	cutOutput bool           // a cut output was printed as if whole
	latest    ending         // of the last run that was not stopped
	reported  int            // the last run whose failure has had a line of its own
	runs      int            // that have finished
	tally     *tally         // nil unless a summary or the status needs it
}

type liveRun struct {
	number int
	lines  []*lines
}

// longestHeldLine is how much of an unfinished line waits for its end, where
// runs share a stream.
const longestHeldLine = 16 << 20

// NewPrinter returns a printer for job.
func NewPrinter(console *Console, format Format, job *runner.Job) *Printer {
	p := &Printer{console: console, format: format, job: job}
	p.label.Store(&p.format.Label)
	if format.summarizes() || format.FailIfAny {
		p.tally = new(tally)
	}
	if !format.Failures {
		p.baseline = job.Progress.LastOutput
	}
	return p
}

// Waiting starts the countdown.
func (p *Printer) Waiting(next time.Time) {
	if p.format.Countdown && p.console.progress == nil {
		p.console.CountDown(next)
	}
}

// Starting says where a run's output goes: straight to the console's files, if
// nothing has to be done to it.
func (p *Printer) Starting(run runner.Run) (runner.Output, error) {
	p.Waiting(time.Time{})
	c, f := p.console, &p.format
	out := runner.Output{Hooks: c.stderr}
	if c.progress != nil {
		_, stderr := c.streams()
		out.Hooks = messages{stderr}
	}
	if p.job.PTY {
		out.Cols, out.Rows = c.Size()
	}
	switch {
	case !f.Streams():
	case f.byLine():
		stdout, stderr := p.lines(time.Now)
		p.live = append(p.live, liveRun{run.Number, []*lines{stdout, stderr}})
		out.Stdout, out.Stderr, out.Merge = stdout, stderr, stdout.to == stderr.to
	default:
		out.Stdout, out.Stderr = c.stdout, c.stderr
		if p.readsAlong() {
			stdout, stderr := c.streams()
			out.Stdout, out.Merge = stdout, stdout == stderr
			if out.Merge || p.job.Rules.UntilMatch != nil {
				out.Stderr = stderr
			}
		}
	}
	return out, nil
}

// readsAlong reports whether stdout passes through us, so that a failure to
// write it is ours to notice.
func (p *Printer) readsAlong() bool {
	_, isFile := p.console.stdout.(*os.File)
	rules := &p.job.Rules
	return !isFile || p.job.PTY || p.job.Hold > 0 || rules.UntilMatch != nil || rules.UntilChange || rules.UntilStable > 0
}

// Size returns the size of the terminal that we print on, or else zeros.
func (c *Console) Size() (cols, rows int) {
	for _, w := range []io.Writer{c.stdout, c.stderr} {
		if file, ok := w.(*os.File); ok {
			if cols, rows, err := term.GetSize(int(file.Fd())); err == nil {
				return cols, rows
			}
		}
	}
	return 0, 0
}

// lines returns writers that put the prefixes on both streams.
func (p *Printer) lines(now func() time.Time) (stdout, stderr *lines) {
	writer := func(to *stream) *lines {
		name := p.prefix(to.w)
		l := &lines{to: to, prefix: func(dst []byte) []byte {
			if p.format.Timestamps {
				dst = appendTimestamp(dst, now().In(p.format.Zone))
			}
			return append(dst, name...)
		}}
		if p.format.Label != "" || p.job.Schedule.Overlap > 1 {
			l.holdBack = longestHeldLine
		}
		return l
	}
	out, err := p.console.streams()
	return writer(out), writer(err)
}

// prefix returns the job's name as a prefix, in a colour of its own.
func (p *Printer) prefix(w io.Writer) string {
	if !p.format.Prefix {
		return ""
	}
	hash := fnv.New32a()
	_, _ = io.WriteString(hash, p.format.Name)
	hues := [...]color.Attribute{color.FgCyan, color.FgGreen, color.FgMagenta, color.FgYellow, color.FgBlue}
	return p.console.paint(w, "["+Sanitize(p.format.Name)+"]", hues[hash.Sum32()%uint32(len(hues))]) + " "
}

// Finished prints what was held of a run, and what there is to say of it. It
// fails if stdout can take no more.
func (p *Printer) Finished(r runner.Result) error {
	if i := slices.IndexFunc(p.live, func(l liveRun) bool { return l.number == r.Number }); i >= 0 {
		for _, l := range p.live[i].lines {
			l.end()
		}
		p.live = slices.Delete(p.live, i, i+1)
	}
	if r.NeverStarted {
		return p.console.Err()
	}
	switch f := &p.format; {
	case !f.holds(), !p.chooses(&r):
	case f.Last:
		p.last = new(r)
	default:
		p.printHeld(&r)
	}
	p.runs++
	if p.tally != nil {
		p.tally.add(&r)
	}
	if p.console.progress != nil {
		p.console.progress.count(r.Failed())
	}
	p.narrate(&r)
	return p.console.Err()
}

// chooses reports whether a run is one of those to print or, under Last, a
// better one to end with than the run before.
func (p *Printer) chooses(r *runner.Result) bool {
	f := &p.format
	switch {
	case f.Failures && !r.Failed():
		return false
	case f.Last:
		silent := r.Stdout.Len()+r.Stderr.Len() == 0
		return f.JSON || p.last == nil || !r.Stopped || !silent
	case f.Changes:
		previous := p.baseline
		p.baseline = r.Progress.LastOutput
		return previous != p.baseline || previous == 0 || r.Changed && !f.Failures
	}
	return true
}

func (p *Printer) printHeld(r *runner.Result) {
	f := &p.format
	stdout, stderr := p.console.streams()
	p.cutOutput = p.cutOutput || cut(r) > 0 && f.chooses()
	if f.JSON {
		if f.Quiet {
			r.Stdout, r.Stderr = runner.Held{}, runner.Held{}
		}
		stdout.writeRecord(f.Name, r)
		return
	}
	if cut(r) > 0 {
		p.Notice(problem.WithHint(
			fmt.Errorf("the output of run %d is cut: %s is missing from its start", r.Number, when.FormatSize(cut(r))),
			"raise --max-output, which is "+when.FormatSize(p.job.Hold)))
	}
	// Copying from memory cannot fail, and a stream reports its own errors.
	if !f.byLine() {
		_, _ = io.Copy(stdout, r.Stdout.Reader())
		_, _ = io.Copy(stderr, r.Stderr.Reader())
		return
	}
	outLines, errLines := p.lines(func() time.Time { return r.Started.Add(r.Duration) })
	_, _ = io.Copy(outLines, r.Stdout.Reader())
	outLines.end()
	_, _ = io.Copy(errLines, r.Stderr.Reader())
	errLines.end()
}

// Ended prints the final run if that was asked for, and why the job ended.
func (p *Printer) Ended(outcome runner.Outcome) {
	p.Waiting(time.Time{})
	if p.last != nil {
		p.printHeld(p.last)
		p.last = nil
	}
	p.explain(outcome)
}

// OutputCut reports whether an output that --max-output had cut has been printed
// in place of the whole.
func (p *Printer) OutputCut() bool { return p.cutOutput }

// FailIfAnyStatus returns the status of the lowest-numbered run that has failed.
// It is 0 if none has, or if the format lacks FailIfAny.
func (p *Printer) FailIfAnyStatus() int {
	if !p.format.FailIfAny || len(p.tally.firstFailures) == 0 {
		return 0
	}
	return p.tally.firstFailures[0].status
}

// Status returns the job's exit status, once Ended has returned.
func (p *Printer) Status(outcome runner.Outcome) int {
	firstFailure := p.FailIfAnyStatus()
	switch {
	case firstFailure != 0:
		return firstFailure
	case outcome.Status == 0 && p.cutOutput:
		return runner.StatusError
	}
	return outcome.Status
}
