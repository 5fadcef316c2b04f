package session

import (
	"io"
	"os"
	"slices"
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
	// maxUnshown is how much of the end of a run's output is kept for a prompt.
	maxUnshown = 8 << 10
)

// A sharedTerminal decides whether the keys are the view's or a run's.
//
// A run is in the background of the view's terminal. If it uses /dev/tty, the
// kernel stops it, and the runner lends it the terminal. Its stdin is a terminal of
// its own, to which we pass the keys once it waits there. Either way it keeps them
// to its end.
//
// A borrower that turns echo off is prompting, or is a full-screen program. It has
// the screen to its end, and its output is printed there. With echo on, it may be
// asking a question or be bash -i at work: the view is drawn only while it writes.
type sharedTerminal struct {
	stdin *stdinTerminal // nil if runs have none

	mu       sync.Mutex // guards the rest
	view     *view.View
	timer    *time.Timer // for poll
	started  time.Time   // when the run in progress did; zero if there is none
	loan     *loan       // nil unless a run or a hook has the terminal
	unshown  []byte      // the end of the run's output, less what has been printed
	relaying bool        // the keys go to stdin
	echoed   []byte      // the last line that stdin has echoed
}

// A loan is a time in which a run has the view's terminal.
type loan struct {
	began     time.Time
	lastWrite time.Time // of output; zero if there has been none
	wrote     bool      // there has been output since the last poll
	prompted  bool      // what is typed is for the run
	hasScreen bool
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
	t.started, t.unshown = time.Now(), t.unshown[:0]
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
	t.unshown = t.unshown[:0]
	t.view.RepairModes()
}

func (t *sharedTerminal) isRunning() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.started.IsZero()
}

// Release is part of [runner.TerminalOwner].
func (t *sharedTerminal) Release(prompting bool) {
	output := ""
	if prompting {
		t.mu.Lock()
		output = t.takeUnshown()
		t.mu.Unlock()
	}
	t.view.Release(prompting, output) // without mu, which reading a key needs

	t.mu.Lock()
	defer t.mu.Unlock()
	t.loan = &loan{began: time.Now(), prompted: prompting}
	t.pollSoon()
}

// Reclaim is part of [runner.TerminalOwner].
func (t *sharedTerminal) Reclaim() {
	t.mu.Lock()
	prompted := t.loan != nil && t.loan.prompted
	t.loan = nil
	t.mu.Unlock()
	t.view.Reclaim(prompted)
}

// takeUnshown needs mu.
func (t *sharedTerminal) takeUnshown() string {
	output := string(t.unshown)
	t.unshown = t.unshown[:0]
	return output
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

// lookForPrompt updates the screen, and reports whether the run waits on stdin.
func (t *sharedTerminal) lookForPrompt() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loan != nil {
		t.pollSoon()
		t.view.RepairModes()
		t.shareScreen(t.loan)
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

// shareScreen decides whether the screen is the view's or the borrower's. It needs mu.
func (t *sharedTerminal) shareScreen(l *loan) {
	echo, canonical := terminalModes(unix.Stdout)
	switch {
	case l.hasScreen:
		t.view.PrintAtCursor(t.takeUnshown())
	case !echo:
		t.view.PauseFrames()
		if canonical && !l.prompted { // a full-screen program has drawn that row by now
			t.view.ClearFooter()
		}
		t.view.PrintAbovePrompt(t.takeUnshown())
		l.hasScreen, l.prompted = true, true
	case l.wrote:
		t.view.ResumeFrames()
	case !l.lastWrite.IsZero() && time.Since(l.lastWrite) >= promptDelay:
		t.view.PauseFrames()
	}
	l.wrote = false
	if !l.prompted && time.Since(l.began) >= promptDelay {
		l.prompted = true
		t.view.ClearFooter()
		if l.lastWrite.IsZero() {
			t.view.PrintAbovePrompt(t.takeUnshown())
		}
	}
	if l.prompted {
		t.view.ShowCursor()
	}
}

// terminalModes reports whether a terminal shows what is typed, and whether it
// passes it on a line at a time. One that has gone counts as doing both.
func terminalModes(fd int) (echo, canonical bool) {
	modes, err := unix.IoctlGetTermios(fd, sys.GetModes)
	if err != nil {
		return true, true
	}
	return modes.Lflag&unix.ECHO != 0, modes.Lflag&unix.ICANON != 0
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
	echo, canonical := t.stdin.modes()
	raw := !echo && !canonical // as under docker exec -it, which asks nothing
	if !t.relaying && !raw {
		t.view.ShowQuestion()
	}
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

// An outputWatcher keeps the end of a run's output, and notes when it came.
type outputWatcher struct{ terminal *sharedTerminal }

func (w outputWatcher) Write(p []byte) (int, error) {
	t := w.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unshown = append(t.unshown, p[max(0, len(p)-maxUnshown):]...)
	if len(t.unshown) > 2*maxUnshown {
		t.unshown = slices.Delete(t.unshown, 0, len(t.unshown)-maxUnshown)
	}
	if t.loan != nil {
		t.loan.wrote, t.loan.lastWrite = true, time.Now()
	}
	return len(p), nil
}
