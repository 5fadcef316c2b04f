package output

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fatih/color"

	"github.com/every/every/cli/internal/when"
)

// progressPeriod is how often the progress line is drawn, at the most.
const progressPeriod = 100 * time.Millisecond

// A progressLine is the last line of the terminal, while no output streams. It
// gives way to all that the console writes there.
type progressLine struct {
	console      *Console
	plan         Plan
	done, failed atomic.Int64
	lastDone     atomic.Int64  // how long after the plan's start the latest run ended
	changed      chan struct{} // has a value when the line is out of date

	mu      sync.Mutex // guards the rest, and is held during a write to the terminal
	shown   bool
	midLine bool // somebody's unfinished line is in the way
	closed  bool
}

// A Plan is what is known of a console's runs before the first.
type Plan struct {
	Runs     int       // over all jobs, or 0 if one has no such limit
	Start    time.Time // when the first is due
	LastDue  time.Time // the last is not due before this
	Deadline time.Time // the last, or zero if a job has none
}

// ShowProgress counts the runs of the console's printers on one line of stderr,
// if that is a terminal. Call it before any run, and call the function that it
// returns to wipe the line.
func (c *Console) ShowProgress(plan Plan) (stop func()) {
	if !IsTerminal(c.stderr) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	line := &progressLine{console: c, plan: plan, changed: make(chan struct{}, 1)}
	c.progress = line
	stdout, stderr := c.streams()
	for _, s := range []*stream{stdout, stderr} {
		if piped := isPipe(s.w); piped || IsTerminal(s.w) {
			s.mu.Lock()
			s.progress, s.piped = line, piped
			s.mu.Unlock()
		}
	}
	go line.keepDrawn()
	return line.close
}

func isPipe(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

func (l *progressLine) count(failed bool) {
	l.lastDone.Store(int64(time.Since(l.plan.Start)))
	l.done.Add(1)
	if failed {
		l.failed.Add(1)
	}
	l.touch()
}

func (l *progressLine) touch() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *progressLine) keepDrawn() {
	for l.draw() {
		var tick <-chan time.Time
		if _, known := l.timeLeft(); known {
			tick = time.After(time.Second - progressPeriod)
		}
		select {
		case <-l.changed:
		case <-tick:
		}
		time.Sleep(progressPeriod) // in which a pipe's reader can print what it got
	}
}

// draw reports false once the line has been closed.
func (l *progressLine) draw() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	terminal := l.console.stderr
	if l.closed || inBackground(terminal) {
		l.shown = false
		return !l.closed
	}
	text := l.text()
	if cols, _ := l.console.Size(); cols > 0 {
		text = text[:min(len(text), cols-1)]
	}
	start := "\r"
	if l.midLine {
		start = "\n"
	}
	_, _ = io.WriteString(terminal, start+l.console.paint(terminal, text, color.Faint)+"\x1b[K")
	l.shown, l.midLine = true, false
	return true
}

func (l *progressLine) text() string {
	done := int(l.done.Load())
	text := Plural(done, "run")
	if l.plan.Runs > 0 {
		text = fmt.Sprintf("%d of %s", done, Plural(l.plan.Runs, "run"))
	}
	text += fmt.Sprintf(" done, %d failed", l.failed.Load())
	if left, known := l.timeLeft(); known {
		text += ", " + when.Roughly(max(left.Round(time.Second), time.Second)) + " left"
	}
	return text
}

// timeLeft is the time to the deadline or, if less, what the planned runs will
// take: at the pace so far, but no sooner than their schedule allows.
func (l *progressLine) timeLeft() (left time.Duration, known bool) {
	left, known = time.Until(l.plan.Deadline), !l.plan.Deadline.IsZero()
	done := l.done.Load()
	if l.plan.Runs == 0 || done == 0 {
		return left, known
	}
	total := float64(l.lastDone.Load()) / float64(done) * float64(l.plan.Runs)
	estimate := max(time.Duration(min(total, 1<<62))-time.Since(l.plan.Start), time.Until(l.plan.LastDue))
	if !known || estimate < left {
		left = estimate
	}
	return left, true
}

// writeAbove calls write, which puts text on the terminal, with the line wiped.
func (l *progressLine) writeAbove(text []byte, write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wipe()
	write()
	l.midLine = text[len(text)-1] != '\n'
	l.touch()
}

// makeRoom wipes the line for text that another process may put on the terminal.
func (l *progressLine) makeRoom(text []byte) { l.writeAbove(text, func() {}) }

// wipe needs mu.
func (l *progressLine) wipe() {
	if l.shown && !inBackground(l.console.stderr) {
		_, _ = io.WriteString(l.console.stderr, "\r\x1b[K")
	}
	l.shown = false
}

// close does not wait for a write that is stuck, which has wiped the line already.
func (l *progressLine) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.wipe()
		l.closed = true
		l.touch()
	}()
	select {
	case <-closed:
	case <-time.After(progressPeriod):
	}
}
