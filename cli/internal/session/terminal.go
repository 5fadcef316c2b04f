package session

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/sys"
	"github.com/every/every/cli/internal/view"
	"github.com/every/every/runner"
)

const (
	// promptPoll is how often we look whether a run is waiting for input.
	promptPoll = 50 * time.Millisecond
	// promptDelay is how long a run may seem to want input before we show a cursor.
	// Until then it may be just bash -i, top or docker exec -it at work.
	promptDelay = time.Second
)

// A sharedTerminal decides whether the keys are the view's or a run's.
//
// A run is in the background of the view's terminal. If it uses /dev/tty, the
// kernel stops it, and the runner lends it the terminal. Its stdin is a terminal of
// its own, to which we pass the keys once it waits there. Either way it keeps them
// to its end.
type sharedTerminal struct {
	stdin *stdinTerminal // nil if runs have none

	mu       sync.Mutex // guards the rest
	view     *view.View
	timer    *time.Timer // for poll
	started  time.Time   // when the run in progress did; zero if there is none
	lent     time.Time   // when the present loan began; zero if there is none
	prompted bool        // the borrower has been given the last row
	wrote    bool        // the borrower has written output since the last poll
	relaying bool        // the keys go to stdin
	echoed   []byte      // the last line that stdin has echoed
}

// openStdin returns the terminal that runs are to read.
func (t *sharedTerminal) openStdin() *os.File {
	stdin, err := openStdinTerminal()
	if err != nil {
		return os.Stdin // which is lent as /dev/tty is
	}
	t.stdin = stdin
	go stdin.copyEcho(t.echo)
	return stdin.slave
}

// start is called once the view is open, and before any run.
func (t *sharedTerminal) start(v *view.View) {
	t.mu.Lock()
	t.view = v
	t.mu.Unlock()
	runner.SetTerminalOwner(t)
	v.AwaitFirstFrame()
}

// beginRun returns the writer to use in place of body.
func (t *sharedTerminal) beginRun(body io.Writer, cols, rows int) io.Writer {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.started = time.Now()
	if t.stdin != nil {
		t.stdin.resize(cols, rows)
		t.pollSoon()
	}
	return io.MultiWriter(body, outputWatcher{t})
}

func (t *sharedTerminal) endRun() {
	if t.stdin != nil {
		defer t.stdin.reset() // without mu, as it waits for output that echo takes
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		t.timer.Stop()
	}
	if t.relaying {
		t.view.SetInputLine("")
	}
	t.started, t.relaying, t.echoed = time.Time{}, false, nil
	t.view.RepairModes()
}

func (t *sharedTerminal) isRunning() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.started.IsZero()
}

// Release is part of [runner.TerminalOwner].
func (t *sharedTerminal) Release(prompting bool) {
	t.view.Release()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lent, t.prompted, t.wrote = time.Now(), prompting, false
	if prompting {
		t.view.ShowPrompt()
	}
	t.pollSoon()
}

// Reclaim is part of [runner.TerminalOwner].
func (t *sharedTerminal) Reclaim() {
	t.mu.Lock()
	prompted := t.prompted
	t.lent, t.prompted = time.Time{}, false
	t.mu.Unlock()
	t.view.Reclaim(prompted)
}

// pollSoon needs mu.
func (t *sharedTerminal) pollSoon() {
	if t.timer == nil {
		t.timer = time.AfterFunc(promptPoll, t.poll)
	} else {
		t.timer.Reset(promptPoll)
	}
}

func (t *sharedTerminal) poll() {
	if t.lookForPrompt() {
		runner.RecallTerminal() // we cannot read the keys for stdin during a loan
	}
}

// lookForPrompt updates the last row, and reports whether the run waits on stdin.
func (t *sharedTerminal) lookForPrompt() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.lent.IsZero() {
		t.pollSoon()
		t.view.RepairModes()
		if t.wrote {
			t.wrote = false
			t.view.Redraw() // a prompt may have scrolled the screen
		}
		if !t.prompted && (echoIsOff() || time.Since(t.lent) >= promptDelay) {
			t.prompted = true
			t.view.ShowPrompt()
		}
	}
	if t.stdin == nil || t.started.IsZero() {
		return false
	}
	t.pollSoon()
	waiting := t.waitsOnStdin()
	if t.relaying || waiting && time.Since(t.started) >= promptDelay {
		t.relay()
	}
	return waiting
}

// echoIsOff reports whether the view's terminal hides what is typed.
func echoIsOff() bool {
	modes, err := unix.IoctlGetTermios(unix.Stdout, sys.GetModes)
	return err == nil && modes.Lflag&unix.ECHO == 0
}

// waitsOnStdin reports whether the run in progress seems to want input there. It
// needs mu.
func (t *sharedTerminal) waitsOnStdin() bool {
	if t.stdin == nil || t.started.IsZero() {
		return false
	}
	// A program that waits with select or poll cannot be seen to, so the modes
	// count too: those of a password at once, and raw ones in a long run.
	echo, canonical := t.stdin.modes()
	return t.stdin.hasReader() || !echo && (canonical || time.Since(t.started) >= promptDelay)
}

// relay gives the keys to stdin for the rest of the run. It needs mu.
func (t *sharedTerminal) relay() {
	t.relaying = true
	t.view.SetInputLine("input for the command: " + output.Sanitize(string(t.echoed)))
}

// divert is [view.Controls.Divert].
func (t *sharedTerminal) divert(typed []byte) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.relaying && !t.waitsOnStdin() {
		return false
	}
	t.relay()
	t.stdin.send(typed)
	return true
}

func (t *sharedTerminal) echo(text []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.relaying {
		t.echoed = appendEcho(t.echoed, text)
		t.relay()
	}
}

// An outputWatcher notes that a run has written output.
type outputWatcher struct{ terminal *sharedTerminal }

func (w outputWatcher) Write(p []byte) (int, error) {
	w.terminal.mu.Lock()
	defer w.terminal.mu.Unlock()
	w.terminal.wrote = true
	return len(p), nil
}
