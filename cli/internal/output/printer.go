package output

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"slices"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// A Format is how a job's output is printed.
type Format struct {
	Name string
	Zone *time.Location
	// Named puts the name on each line, and in our own words about the job.
	Named bool
	// Countdown is for a job that has the terminal to itself.
	Countdown bool

	Quiet, Verbose, Last, Changes, Timestamps, JSON bool
}

// NeedsOutput reports whether a run's output must be held until the run has ended.
func (f *Format) NeedsOutput() bool { return f.Last || f.Changes || f.JSON && !f.Quiet }

// A Printer is the [runner.Observer] that prints one job.
type Printer struct {
	console *Console
	format  Format
	job     *runner.Job

	live      []liveRun      // runs whose lines are being written
	last      *runner.Result // under Last
	cutOutput bool           // a cut output was printed as if whole
	compared  bool           // an earlier run has left an output to compare with
	tally     tally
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
	return &Printer{console: console, format: format, job: job, compared: job.Progress.LastOutput != 0}
}

// Waiting starts the countdown.
func (p *Printer) Waiting(next time.Time) {
	if p.format.Countdown {
		p.console.CountDown(next)
	}
}

// Starting says where a run's output goes: straight to the console's files, if
// nothing has to be done to it.
func (p *Printer) Starting(run runner.Run) (runner.Output, error) {
	p.Waiting(time.Time{})
	p.last = nil
	c, f := p.console, &p.format
	out := runner.Output{Hooks: c.stderr}
	if p.job.PTY {
		out.Cols, out.Rows = c.Size()
	}
	switch {
	case f.Quiet || p.holds():
	case f.Named || f.Timestamps:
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

// holds reports whether output is printed only once its run has finished.
func (p *Printer) holds() bool { return p.format.JSON || p.format.Last || p.format.Changes }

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
		label := p.label(to.w)
		l := &lines{to: to, prefix: func(dst []byte) []byte {
			if p.format.Timestamps {
				dst = appendTimestamp(dst, now().In(p.format.Zone))
			}
			return append(dst, label...)
		}}
		if p.format.Named || p.job.Schedule.Overlap > 1 {
			l.patience = longestHeldLine
		}
		return l
	}
	out, err := p.console.streams()
	return writer(out), writer(err)
}

// Stamp returns w as a writer of the format's timestamps, for one stream.
func (f *Format) Stamp(w io.Writer) io.Writer {
	if !f.Timestamps {
		return w
	}
	return &lines{
		to:     &stream{w: w, failed: func(error) {}},
		prefix: func(dst []byte) []byte { return appendTimestamp(dst, time.Now().In(f.Zone)) },
	}
}

// label returns the job's name as a prefix, in a colour of its own.
func (p *Printer) label(w io.Writer) string {
	if !p.format.Named {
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
	switch f := &p.format; {
	case f.Last:
		p.last = new(r)
	case f.Changes && p.compared && !r.Changed:
	case p.holds():
		p.printHeld(&r)
	}
	p.compared = r.Progress.LastOutput != 0
	p.narrate(&r)
	return p.console.Err()
}

func (p *Printer) printHeld(r *runner.Result) {
	f := &p.format
	stdout, stderr := p.console.streams()
	p.cutOutput = p.cutOutput || cut(r) > 0 && (f.Last || f.Changes)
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
	if !f.Named && !f.Timestamps {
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

// Notice prints a warning about the job.
func (p *Printer) Notice(err error) { p.console.Warn(p.about(err)) }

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

// Status returns the job's exit status, once Ended has returned.
func (p *Printer) Status(outcome runner.Outcome) int {
	if outcome.Status == 0 && p.cutOutput {
		return runner.StatusError
	}
	return outcome.Status
}
