// Package display puts grids of cells on the terminal and reads its keys. It
// writes from a goroutine of its own, so a slow or stuck terminal holds up nobody.
package display

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// stuckAfter is how long a terminal may take no output before Close gives up on it.
const stuckAfter = time.Second

// In alternate scroll mode, a terminal sends the wheel as arrow keys unless the
// mouse is taken. Many have it on already, so it is saved and restored, not reset.
const (
	enableAlternateScroll  = "\x1b[?1007s\x1b[?1007h"
	restoreAlternateScroll = "\x1b[?1007r"
)

// A Frame is what the terminal is to show.
type Frame struct {
	cells.Grid
	Repaint bool // do not trust what the terminal shows now
	Beep    bool
	Mouse   bool // take the mouse, which keeps the terminal from selecting text
}

// Handlers are called by a Display, on its goroutines. They must not block.
type Handlers struct {
	Input   func(tcell.Event) // a key or the mouse
	Ready   func()            // Spare, which returned nil, now has a frame to give
	Lost    func(error)       // the terminal can no longer be read or written
	Crashed func(error)       // drawing panicked

	// These two may be nil.
	MayPrompt func() bool             // reports whether a run is in progress
	Divert    func(typed []byte) bool // is offered all input first, and reports whether it took it
}

// A Display holds the terminal's keys and its alternate screen until it is closed.
type Display struct {
	HasKeys  bool
	HasColor bool
	HasUTF8  bool // whether the locale says so

	tty         *tty
	spare, full chan *Frame
	painted     chan struct{} // closed once the first frame is on the terminal
	sharing     sharing
	closing     chan string // the text to leave behind
	closed      chan struct{}
	once        sync.Once
	wanted      atomic.Bool // somebody is waiting for the spare frame

	// The rest belongs to the goroutine that writes.
	screen     tcell.Screen
	info       *terminfo.Terminfo
	shown      cells.Grid
	wantsMouse bool
	hasMouse   bool
	applied    sharedState
}

// Open takes over the terminal on stdout.
func Open(on Handlers) (*Display, error) {
	info, err := lookupTerminfo()
	if err != nil {
		return nil, err
	}
	forceUTF8()
	t, err := openTTY(on)
	if err != nil {
		return nil, err
	}
	screen, err := tcell.NewTerminfoScreenFromTtyTerminfo(t, info)
	if err != nil {
		t.Close()
		return nil, err
	}
	d := &Display{
		HasKeys: t.keyboard != nil, tty: t, screen: screen, info: info,
		spare: make(chan *Frame, 1), full: make(chan *Frame, 1),
		closing: make(chan string, 1), closed: make(chan struct{}), painted: make(chan struct{}),
		sharing: sharing{changed: make(chan struct{}, 1), flushes: make(chan chan struct{})},
	}
	go d.run(on)
	return d, nil
}

// Spare returns a frame to draw on and pass to Show, or nil while the terminal
// is busy with the last one. The Display's fields are set once it has returned one.
func (d *Display) Spare() *Frame {
	d.wanted.Store(true)
	select {
	case frame := <-d.spare:
		d.wanted.Store(false)
		return frame
	default:
		return nil
	}
}

// Show sends the frame to the terminal, without waiting.
func (d *Display) Show(frame *Frame) { d.full <- frame }

// Close restores the terminal, and then writes finalText to it. If the terminal
// takes no output, Close restores only its modes. Later calls just wait.
func (d *Display) Close(finalText string) {
	d.once.Do(func() {
		d.closing <- finalText
		d.tty.waitWhileWriting(d.closed)
		d.tty.restore()
	})
}

// Print writes text to the terminal on stdout, unless that is stuck.
func Print(text string) {
	t, done := &tty{on: Handlers{Lost: func(error) {}}}, make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.WriteString(t, text) // there is nowhere to report a failure
	}()
	t.waitWhileWriting(done)
}

// waitWhileWriting waits for done, for as long as the terminal keeps taking output.
func (t *tty) waitWhileWriting(done <-chan struct{}) {
	for written := int64(-1); written != t.written.Load(); {
		written = t.written.Load()
		select {
		case <-done:
			return
		case <-time.After(stuckAfter):
		}
	}
}

func (d *Display) run(on Handlers) {
	defer close(d.closed)
	if err := d.screen.Init(); err != nil {
		d.tty.Close()
		on.Crashed(err)
		return
	}
	go d.listen(on)
	d.write(enableAlternateScroll)
	finalText := d.serve(on)
	_, _ = io.WriteString(d.tty, restoreAlternateScroll)
	d.screen.Fini()
	_, _ = io.WriteString(d.tty, finalText)
}

func (d *Display) serve(on Handlers) (finalText string) {
	defer func() {
		if cause := recover(); cause != nil {
			on.Crashed(fmt.Errorf("%v", cause))
		}
	}()
	d.HasColor = d.screen.Colors() > 0
	d.HasUTF8 = strings.HasPrefix(strings.ToLower(d.screen.CharacterSet()), "utf")
	offer := func(frame *Frame) {
		d.spare <- frame
		if d.wanted.Load() {
			on.Ready()
		}
	}
	offer(new(Frame))
	markPainted := sync.OnceFunc(func() { close(d.painted) })
	for {
		select {
		case frame := <-d.frames():
			d.paint(frame)
			markPainted()
			offer(frame)
		case <-d.sharing.changed:
			d.applySharing()
		case done := <-d.sharing.flushes:
			d.applySharing()
			close(done)
		case finalText = <-d.closing:
			d.applySharing()
			select {
			case frame := <-d.frames(): // it may ring the bell
				d.paint(frame)
			default:
			}
			return finalText
		}
	}
}

// frames returns the channel of frames to paint: nil while they are paused.
func (d *Display) frames() <-chan *Frame {
	if d.applied.paused {
		return nil
	}
	return d.full
}

func (d *Display) listen(on Handlers) {
	for event := d.screen.PollEvent(); event != nil; event = d.screen.PollEvent() {
		switch event := event.(type) {
		case *tcell.EventKey, *tcell.EventMouse:
			on.Input(event)
		case *tcell.EventError:
			on.Lost(event)
		}
	}
}

// paint tells tcell of the cells that changed, since it is slow to take each.
func (d *Display) paint(frame *Frame) {
	if frame.Repaint || frame.Cols != d.shown.Cols || frame.Rows != d.shown.Rows {
		d.tty.size = tcell.WindowSize{Width: frame.Cols, Height: frame.Rows}
		d.shown.Reset(frame.Cols, frame.Rows)
		d.screen.Clear()
		d.applied.line = noLine // applySharing draws it again
		d.draw(d.screen.Sync, d.parkCursor())
		d.applySharing()
	}
	d.wantsMouse = frame.Mouse && d.HasKeys
	d.updateMouse()
	changed := false
	for i, cell := range frame.Cells {
		if cell == d.shown.Cells[i] {
			continue
		}
		changed = true
		if cell.Text == "" || cell.Attrs&cells.Hidden != 0 {
			cell.Text = " "
		}
		d.screen.Put(i%frame.Cols, i/frame.Cols, cell.Text, d.style(cell.Style))
	}
	d.shown, frame.Grid = frame.Grid, d.shown
	if changed {
		d.draw(d.screen.Show, restoreCursor)
	}
	if frame.Beep {
		_ = d.screen.Beep() // the tty reports a failure
	}
}

// updateMouse lets go of the mouse while a run has the keys, or a click would be
// part of its input.
func (d *Display) updateMouse() {
	take := d.wantsMouse && !d.applied.lent && d.applied.line == noLine
	if take == d.hasMouse {
		return
	}
	d.hasMouse = take
	if take {
		d.screen.EnableMouse(tcell.MouseButtonEvents)
	} else {
		d.screen.DisableMouse()
	}
}

func (d *Display) style(s cells.Style) tcell.Style {
	has := func(attr cells.Attrs) bool { return s.Attrs&attr != 0 }
	style := tcell.StyleDefault.Bold(has(cells.Bold)).Dim(has(cells.Dim)).Italic(has(cells.Italic)).
		Underline(has(cells.Underline)).Blink(has(cells.Blink)).Reverse(has(cells.Reverse)).
		StrikeThrough(has(cells.Strike)).Url(s.Link)
	if d.HasColor { // without colour, tcell would show dark text in reverse, like a change
		style = style.Foreground(s.Fg).Background(s.Bg)
	}
	return style
}
