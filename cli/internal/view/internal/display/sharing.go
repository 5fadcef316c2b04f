package display

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// Runs have the same controlling terminal as we do, and may print a prompt on it
// at any moment. So between frames the cursor rests at the start of the last row,
// and drawing a frame does not move it. A run that prompts gets that row.

const (
	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	wrapOff       = "\x1b[?7l"
	wrapOn        = "\x1b[?7h"
	eraseRight    = "\x1b[K"
	// resetOutput undoes scroll margins, origin mode, insert mode and line drawing.
	resetOutput     = "\x1b[r\x1b[?6l\x1b[4l\x1b(B\x0f"
	alternateScreen = "\x1b[?1049h"
)

// firstFrameTimeout bounds the wait for a terminal that takes no output.
const firstFrameTimeout = 500 * time.Millisecond

// A lineUse is what the last row is used for.
type lineUse int

const (
	noLine     lineUse = iota // the frame's own
	promptLine                // a run writes there
	inputLine                 // we show there what is typed for a run
)

// A sharedState is how the terminal is shared with a run.
type sharedState struct {
	lent bool // the run is in the foreground
	line lineUse
	text string // of an inputLine
	// These count requests.
	redraws, resets int
}

// sharing passes the wanted state to the goroutine that writes.
type sharing struct {
	changed chan struct{}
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

func (s *sharing) get() sharedState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// AwaitFirstFrame returns once the screen has been cleared and drawn, so that a
// prompt that is printed from then on stays.
func (d *Display) AwaitFirstFrame() {
	select {
	case <-d.painted:
	case <-d.closed:
	case <-time.After(firstFrameTimeout):
	}
}

// Release lets a run have the keys and the terminal's usual modes until Reclaim.
// Frames are still drawn, but for their last row.
func (d *Display) Release() {
	d.tty.release()
	d.sharing.update(func(s *sharedState) { s.lent, s.line = true, noLine })
}

// ShowPrompt clears the last row beyond the cursor and shows the cursor, if a run
// has the keys.
func (d *Display) ShowPrompt() {
	d.sharing.update(func(s *sharedState) {
		if s.lent {
			s.line = promptLine
		}
	})
}

// Redraw draws every cell again, in case a run has scrolled the screen.
func (d *Display) Redraw() { d.sharing.update(func(s *sharedState) { s.redraws++ }) }

// Reclaim takes back the keys and the screen. If the run has prompted, what was
// typed and not read is discarded.
func (d *Display) Reclaim(prompted bool) {
	d.tty.reclaim(prompted)
	d.sharing.update(func(s *sharedState) {
		s.lent, s.line = false, noLine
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
	old, want := d.applied, d.sharing.get()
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
		d.write(eraseRight + d.info.ShowCursor)
	case want.line == inputLine && (old.line != inputLine || want.text != old.text):
		d.write(d.parkCursor() + wrapOff + want.text + eraseRight + wrapOn + d.info.ShowCursor)
	}
}

// reset sets again the terminal's state that a full-screen program changes.
func (d *Display) reset() {
	setup := resetOutput + d.info.EnterKeypad
	if strings.Contains(d.info.EnterCA, alternateScreen) {
		setup += alternateScreen
	}
	d.write(setup)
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
