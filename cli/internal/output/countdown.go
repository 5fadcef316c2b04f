package output

import (
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/fatih/color"
	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/when"
)

// shortestCountdown is the shortest wait that is counted down. It allows for the
// run before, which takes a little of a five-second period.
const shortestCountdown = 4900 * time.Millisecond

// A countdown shows the time to the next run, at the cursor.
//
// We do not see what a command writes, so the line may hold unfinished output.
// The countdown is therefore inserted and deleted, with the cursor left where
// it was, and nothing is ever overwritten.
type countdown struct {
	mu      sync.Mutex // guards the rest
	console *Console
	next    time.Time // zero if there is nothing to count down to
	width   int       // how many cells are on the screen
	timer   *time.Timer
}

// CountDown shows the time left until next, if the wait is long and somebody is
// there to see it. The zero time wipes the countdown.
func (c *Console) CountDown(next time.Time) {
	if !next.IsZero() && (time.Until(next) < shortestCountdown ||
		!IsTerminal(c.stdout) || !IsTerminal(c.stderr) || os.Getenv("TERM") == "dumb") {
		next = time.Time{}
	}
	d := &c.countdown
	d.mu.Lock()
	defer d.mu.Unlock()
	d.console, d.next = c, next
	d.refresh()
}

// Aside calls f with the countdown off the screen.
func (c *Console) Aside(f func()) {
	d := &c.countdown
	d.mu.Lock()
	if d.next.IsZero() {
		d.mu.Unlock() // f may block on a pipe, and must not hold others up
		f()
		return
	}
	defer d.mu.Unlock()
	d.show("")
	f()
	d.refresh()
}

func (d *countdown) tick() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refresh()
}

// refresh draws the countdown and sets the time for the next change. It needs mu.
func (d *countdown) refresh() {
	if d.timer != nil {
		d.timer.Stop()
	}
	left := time.Until(d.next)
	if left <= 0 {
		d.show("")
		return
	}
	step := time.Second
	if left > time.Hour {
		step = time.Minute
	}
	shown := (left + step - 1).Truncate(step)
	d.show(" next run in " + when.Roughly(shown) + " ")
	d.timer = time.AfterFunc(left-shown+step, d.tick)
}

// show replaces what is on the screen. It needs mu.
func (d *countdown) show(text string) {
	if d.width == 0 && text == "" {
		return
	}
	terminal := d.console.stderr
	if inBackground(terminal) {
		d.width = 0
		return
	}
	var update string
	if d.width > 0 {
		update = fmt.Sprintf("\x1b[%dP", d.width) // delete
	}
	if d.width = len(text); text != "" {
		// Insert; save the cursor and stop wrapping; write; undo both.
		update += fmt.Sprintf("\x1b[%d@\x1b7\x1b[?7l%s\x1b[?7h\x1b8", d.width, d.console.paint(terminal, text, color.Faint))
	}
	_, _ = io.WriteString(terminal, update)
}

// inBackground reports whether the terminal is somebody else's just now.
func inBackground(terminal io.Writer) bool {
	file, ok := terminal.(*os.File)
	if !ok {
		return false
	}
	group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err == nil && group != 0 && group != syscall.Getpgrp()
}
