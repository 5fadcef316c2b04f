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

// Release lets a run have the keys until Reclaim. The view stays on the screen.
func (v *View) Release() {
	v.mu.Lock()
	if v.ctx.Err() == nil {
		// After fg we may not have the screen yet, and cannot take it during a loan.
		_ = v.attach() // if this fails, loop tries again and reports it
		if v.display != nil {
			v.display.Release()
		}
	}
	v.mu.Unlock()
	v.wake()
	v.AwaitFirstFrame()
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

// ShowPrompt gives the last row to the run that has the keys.
func (v *View) ShowPrompt() { v.withDisplay((*display.Display).ShowPrompt) }

// Redraw draws every cell again, without clearing the screen.
func (v *View) Redraw() { v.withDisplay((*display.Display).Redraw) }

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
