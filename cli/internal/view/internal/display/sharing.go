package display

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// Runs have the same controlling terminal as we do, and may print a prompt on it
// at any moment. So between frames the cursor rests at the start of the last row,
// and drawing a frame does not move it. We cannot know what a run has printed, so
// frames are paused while it has the terminal, or they might cover that.

const (
	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	wrapOff       = "\x1b[?7l"
	wrapOn        = "\x1b[?7h"
	eraseRight    = "\x1b[K"
	resetMargins  = "\x1b[r"
	// resetOutput also undoes origin mode, insert mode and line drawing.
	resetOutput     = resetMargins + "\x1b[?6l\x1b[4l\x1b(B\x0f"
	alternateScreen = "\x1b[?1049h"
)

const (
	// writeTimeout bounds the wait for a terminal that takes no output.
	writeTimeout = 500 * time.Millisecond
	// maxUnprinted bounds the text that is queued for such a terminal.
	maxUnprinted = 64 << 10
)

// A lineUse is what the last row is used for.
type lineUse int

const (
	noLine     lineUse = iota // the frame's own
	promptLine                // a run writes there
	inputLine                 // we show there what is typed for a run
)

// A sharedState is how the terminal is shared with a run.
type sharedState struct {
	lent      bool   // the run is in the foreground
	paused    bool   // no frames are drawn
	unprinted string // what is yet to be written for the run
	line      lineUse
	text      string // of an inputLine
	// These count requests.
	redraws, resets int
}

// sharing passes the wanted state to the goroutine that writes.
type sharing struct {
	changed chan struct{}
	flushes chan chan struct{} // each is closed once the state has been applied
	mu      sync.Mutex
	state   sharedState
}

func (s *sharing) update(change func(*sharedState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.state
	change(&s.state)
	if s.state != before {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

// take returns the state. The caller is to write its unprinted text.
func (s *sharing) take() sharedState {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.state
	s.state.unprinted = ""
	return state
}

// AwaitFirstFrame returns once the screen has been cleared and drawn, so that a
// prompt that is printed from then on stays.
func (d *Display) AwaitFirstFrame() {
	select {
	case <-d.painted:
	case <-d.closed:
	case <-time.After(writeTimeout):
	}
}

// Flush returns once the screen shows what has been asked for so far.
func (d *Display) Flush() {
	done, timeout := make(chan struct{}), time.After(writeTimeout)
	select {
	case d.sharing.flushes <- done:
	case <-d.closed:
		return
	case <-timeout:
		return
	}
	select {
	case <-done:
	case <-timeout:
	}
}

// Release stops reading keys until Reclaim, and pauses the frames.
func (d *Display) Release() {
	d.tty.release()
	d.sharing.update(func(s *sharedState) { s.lent, s.paused, s.line = true, true, noLine })
}

// UsualModes follows Release, and gives the terminal the modes that it had before Open.
func (d *Display) UsualModes() { d.tty.usualModes() }

// ClearFooter clears the last row beyond the cursor, if a run has the keys.
func (d *Display) ClearFooter() {
	d.sharing.update(func(s *sharedState) {
		if s.lent {
			s.unprinted += eraseRight
		}
	})
}

// ShowCursor shows the cursor, if a run has the keys.
func (d *Display) ShowCursor() {
	d.sharing.update(func(s *sharedState) {
		if s.lent {
			s.line = promptLine
		}
	})
}

// PauseFrames leaves the screen alone, if a run has the keys.
func (d *Display) PauseFrames() { d.sharing.update(func(s *sharedState) { s.paused = s.lent }) }

// ResumeFrames draws every cell again, in case a run has scrolled the screen, and
// then further frames. The last row is left out while a run has the keys.
func (d *Display) ResumeFrames() {
	d.sharing.update(func(s *sharedState) {
		s.paused = false
		s.redraws++
	})
}

// PrintAtCursor prints a run's output as a terminal would, if frames are paused.
func (d *Display) PrintAtCursor(output string) { d.print(printable(output)) }

// PrintAbovePrompt is like PrintAtCursor, but puts whole lines above the last row,
// where the run may have printed a prompt since.
func (d *Display) PrintAbovePrompt(output string) {
	_, rows := Size()
	lines := strings.Split(printable(output), "\r\n")
	lines, unfinished := lines[:len(lines)-1], lines[len(lines)-1]
	if unfinished == "" {
		lines = lines[max(0, len(lines)-rows/2):] // leave room for a prompt of several lines
	}
	if len(lines) > 0 && rows > 2 {
		scrollAbove := fmt.Sprintf("\x1b[1;%dr\x1b[%[1]dH", rows-1)
		d.print(saveCursor + scrollAbove + "\r\n" + strings.Join(lines, "\r\n") + resetMargins + restoreCursor)
	}
	d.print(unfinished)
}

func printable(output string) string {
	return strings.ReplaceAll(cells.Sanitize(strings.ToValidUTF8(output, "\ufffd")), "\n", "\r\n")
}

func (d *Display) print(text string) {
	d.sharing.update(func(s *sharedState) {
		if s.paused && len(s.unprinted) < maxUnprinted {
			s.unprinted += text
		}
	})
}

// Reclaim takes back the keys and the screen. If the run has prompted, what was
// typed and not read is discarded.
func (d *Display) Reclaim(prompted bool) {
	d.tty.reclaim(prompted)
	d.sharing.update(func(s *sharedState) {
		s.lent, s.paused, s.line, s.unprinted = false, false, noLine, ""
		s.redraws++
		if prompted {
			s.resets++
		}
	})
}

// SetInputLine shows text and the cursor on the last row, or the frame's own row
// again if text is "". It does nothing while a run has the keys.
func (d *Display) SetInputLine(text string) {
	d.sharing.update(func(s *sharedState) {
		switch {
		case s.lent:
		case text != "":
			s.line, s.text = inputLine, text
		case s.line == inputLine:
			s.line = noLine
			s.redraws++
		}
	})
}

// RepairModes corrects the terminal's modes after a run has changed them.
func (d *Display) RepairModes() { d.tty.repairModes() }

// applySharing makes the screen match the wanted state.
func (d *Display) applySharing() {
	if d.shown.Rows == 0 {
		return // the first frame does it
	}
	old, want := d.applied, d.sharing.take()
	if want.paused { // these wait until the screen is ours again
		want.redraws, want.resets = old.redraws, old.resets
	}
	d.applied = want
	if want.resets != old.resets {
		d.reset()
	}
	d.updateMouse()

	// Unlocking a cell also has tcell draw it again.
	lastRow, redraw := d.shown.Rows-1, want.redraws != old.redraws
	if redraw {
		d.screen.LockRegion(0, 0, d.shown.Cols, d.shown.Rows, false)
	}
	cursor := d.parkCursor()
	if want.lent || want.line != noLine {
		d.screen.LockRegion(0, lastRow, d.shown.Cols, 1, true)
		cursor = restoreCursor
	}
	if redraw {
		d.draw(d.screen.Show, cursor)
	}

	switch {
	case want.line == promptLine && old.line != promptLine:
		d.write(d.info.ShowCursor)
	case want.line == inputLine && (old.line != inputLine || want.text != old.text):
		d.write(d.parkCursor() + wrapOff + want.text + eraseRight + wrapOn + d.info.ShowCursor)
	}
	d.write(want.unprinted)
}

// reset sets again the terminal's state that a full-screen program changes.
func (d *Display) reset() {
	// Resetting the margins moves the cursor, which must stay put on the main screen.
	if strings.Contains(d.info.EnterCA, alternateScreen) {
		d.write(alternateScreen)
	}
	d.write(resetOutput + d.info.EnterKeypad)
	d.screen.DisableMouse()
	d.hasMouse = false
}

// draw calls show, which has tcell write, and then moves the cursor by cursor.
func (d *Display) draw(show func(), cursor string) {
	d.tty.before, d.tty.after = saveCursor+wrapOff, cursor+wrapOn
	if d.applied.line != noLine {
		d.tty.after += d.info.ShowCursor
	}
	show()
	d.tty.before, d.tty.after = "", ""
}

// parkCursor returns the sequence that moves to the start of the last row.
func (d *Display) parkCursor() string { return fmt.Sprintf("%s\x1b[%dH", d.info.AttrOff, d.shown.Rows) }

func (d *Display) write(text string) { _, _ = io.WriteString(d.tty, text) } // the tty reports a failure
