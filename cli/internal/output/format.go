package output

import (
	"io"
	"time"
)

// A Format is how a job's output is printed.
type Format struct {
	Name string
	Zone *time.Location

	Quiet, Verbose, Timestamps, JSON bool
	// Last, Changes and Failures choose the runs to print.
	Last, Changes, Failures bool
	Summary, FailIfAny      bool

	// The rest depend on where the job runs, and not on its options.

	// Label is what our own words call a job that shares the console with others.
	// Such a job's lines are kept whole, and each of its failures is reported.
	Label string
	// Prefix puts the name on each line.
	Prefix bool
	// Countdown is for a job that has the terminal to itself.
	Countdown bool
	// Detached keeps reports of failed runs out of the job's log.
	Detached bool
}

// NeedsOutput reports whether a run's output must be held until the run has ended.
func (f *Format) NeedsOutput() bool { return f.holds() && !f.Quiet }

// Streams reports whether output is printed as it comes.
func (f *Format) Streams() bool { return !f.Quiet && !f.holds() }

// holds reports whether anything is printed for a run once it has finished.
func (f *Format) holds() bool { return f.JSON || f.chooses() }

func (f *Format) chooses() bool { return f.Last || f.Changes || f.Failures }

// byLine reports whether output is printed a line at a time.
func (f *Format) byLine() bool { return f.Label != "" || f.Timestamps }

func (f *Format) summarizes() bool { return f.Summary || f.Verbose }

// Stamp returns w as a writer of the format's timestamps, for one stream.
func (f *Format) Stamp(w io.Writer) io.Writer {
	if !f.Timestamps {
		return w
	}
	return &lines{
		to:     &stream{w: w},
		prefix: func(dst []byte) []byte { return appendTimestamp(dst, time.Now().In(f.Zone)) },
	}
}
