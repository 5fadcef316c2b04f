package view

import "github.com/every/every/cli/internal/view/internal/display"

// These methods share the terminal with a run. Package display says what each does.

// AwaitFirstFrame returns once the view is on the screen, or at once if it is
// not to be there yet.
func (v *View) AwaitFirstFrame() {
	v.mu.Lock()
	d := v.display
	v.mu.Unlock()
	if d != nil {
		d.AwaitFirstFrame()
	}
}

// Release lets a run have the keys and the screen until Reclaim. The last frame
// stays there. If the run is about to prompt, output is printed first.
func (v *View) Release(prompting bool, output string) {
	d := v.releaseDisplay()
	if d == nil {
		return
	}
	v.wake()
	d.AwaitFirstFrame()
	if prompting {
		d.ClearFooter()
		d.PrintAbovePrompt(output)
		d.Flush() // before a full-screen program starts to draw
	}
	d.UsualModes() // last, as a password may be being typed already
}

func (v *View) releaseDisplay() *display.Display {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.ctx.Err() != nil {
		return nil
	}
	// After fg we may not have the screen yet, and cannot take it during a loan.
	_ = v.attach() // if this fails, loop tries again and reports it
	if v.display != nil {
		v.display.Release()
	}
	return v.display
}

// Reclaim takes back the keys and the screen. prompted says that input which the
// run left unread was typed for it.
func (v *View) Reclaim(prompted bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.display == nil {
		return
	}
	v.display.Reclaim(prompted)
	// The run got the SIGWINCH, if there was one.
	if cols, rows := v.screenSize(); cols != v.model.cols || rows != v.model.rows {
		v.post(func(m *model) { m.resize(cols, rows) })
	}
}

// ClearFooter gives the last row to the run that has the keys.
func (v *View) ClearFooter() { v.withDisplay((*display.Display).ClearFooter) }

// ShowCursor shows that a run has the keys.
func (v *View) ShowCursor() { v.withDisplay((*display.Display).ShowCursor) }

// PauseFrames leaves the screen to the run that has the keys.
func (v *View) PauseFrames() { v.withDisplay((*display.Display).PauseFrames) }

// ResumeFrames draws the view again, while a run still has the keys.
func (v *View) ResumeFrames() { v.withDisplay((*display.Display).ResumeFrames) }

// PrintAtCursor prints the output of a run that has the screen.
func (v *View) PrintAtCursor(output string) {
	v.withDisplay(func(d *display.Display) { d.PrintAtCursor(output) })
}

// PrintAbovePrompt prints what a run wrote before it got the screen.
func (v *View) PrintAbovePrompt(output string) {
	v.withDisplay(func(d *display.Display) { d.PrintAbovePrompt(output) })
}

// ShowQuestion shows the end of the output of the run in progress, wherever the
// reader was, until that run ends.
func (v *View) ShowQuestion() { v.post((*model).showQuestion) }

// RepairModes corrects the terminal's modes after a run has changed them.
func (v *View) RepairModes() { v.withDisplay((*display.Display).RepairModes) }

// SetInputLine shows text in place of the footer, until it is called with "".
func (v *View) SetInputLine(text string) {
	v.withDisplay(func(d *display.Display) { d.SetInputLine(text) })
}

// withDisplay has f called soon, if the view is on the screen by then.
func (v *View) withDisplay(f func(*display.Display)) {
	v.post(func(m *model) {
		m.unchanged = true
		if v.display != nil {
			f(v.display)
		}
	})
}
