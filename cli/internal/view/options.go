package view

import (
	"regexp"
	"syscall"
	"time"
)

// A DiffMode says which changes are lit up.
type DiffMode int

// The modes, in the order that the d key goes through them.
const (
	DiffOff       DiffMode = iota
	DiffWord               // the words that differ from the run before
	DiffLine               // the lines that differ from the run before
	DiffPermanent          // the words that have ever changed
)

// Options say how a view starts.
type Options struct {
	Schedule    string        // for the header, such as "every 2s"
	Command     string        // for the header; control characters are made visible
	Interval    time.Duration // negative if the schedule has none
	Diff        DiffMode
	Plot        bool
	PlotPattern *regexp.Regexp   // its first group holds the number; nil for the first number
	Ignore      []*regexp.Regexp // text left out of every comparison
	History     int64            // bytes of past outputs to keep; the newest is always kept
	MaxOutput   int64            // bytes kept from the end of one run's output; 0 for no limit
	Color       bool             // whether our own words have colour
	OutputColor bool             // whether the command's colours and styles are shown
	NoTitle     bool             // give the whole screen to the output
	NoWrap      bool             // cut long lines at the edge
	Follow      bool             // add each run's output below the last, like tail -f
	Beep        bool             // ring the bell when a run fails
	ShotsDir    string           // where the s key saves; "" is the current folder
}

// Controls are how the view acts on the job. All must be set, and none may
// block. They are called from the view's goroutines, and may call the view.
type Controls struct {
	RunNow      func()
	Pause       func(bool)
	SetInterval func(time.Duration) (schedule string) // returns the header's new text
	Resized     func()
	Quit        func()
	Signal      func(syscall.Signal) // Ctrl-C, Ctrl-\ or Ctrl-Z was typed
	Failed      func(error)          // the view panicked or lost its terminal, and has closed
}

// A Result is how a run ended.
type Result struct {
	Exit     int
	Duration time.Duration
	TimedOut bool
	Stopped  bool // we ended it, for a reason other than its timeout
}
