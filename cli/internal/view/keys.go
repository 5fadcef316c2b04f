package view

import (
	"slices"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"
)

const wheelRows = 3

// input takes a key or a turn of the wheel.
func (m *model) input(event tcell.Event) {
	m.urgent = true
	switch event := event.(type) {
	case *tcell.EventMouse:
		w, p := m.window()
		switch event.Buttons() {
		case tcell.WheelUp:
			p.scroll(w, -wheelRows)
		case tcell.WheelDown:
			p.scroll(w, wheelRows)
		}
	case *tcell.EventKey:
		if event.Key() == tcell.KeyRune && event.Modifiers() == tcell.ModAlt {
			m.press(tcell.NewEventKey(tcell.KeyEsc, 0, tcell.ModNone)) // Esc and a key, typed quickly
		}
		m.press(event)
	}
}

func (m *model) press(event *tcell.EventKey) {
	if sig, ok := signalOf(event.Key()); ok {
		m.leaving = m.leaving || sig != syscall.SIGTSTP
		m.do(func(c Controls) { c.Signal(sig) })
		return
	}
	if m.release != nil {
		m.release()
		return
	}
	m.flash, m.notice = message{}, message{}
	m.refresh() // an earlier key may have changed what is shown
	if m.prompt != nil {
		m.edit(event)
	} else if key := letterOf(event); !m.scroll(key) {
		m.command(key)
	}
}

func signalOf(key tcell.Key) (syscall.Signal, bool) {
	switch key {
	case tcell.KeyCtrlC:
		return syscall.SIGINT, true
	case tcell.KeyCtrlBackslash:
		return syscall.SIGQUIT, true
	case tcell.KeyCtrlZ:
		return syscall.SIGTSTP, true
	}
	return 0, false
}

// Keys that no letter stands for.
const (
	keyNone rune = -iota
	keyEsc
	keyHalfDown
	keyLeft
	keyRight
	keyRepaint
	keyTab
	keyBacktab
)

// letterOf returns the character typed, or the one that does the same as the key.
func letterOf(event *tcell.EventKey) rune {
	switch event.Key() {
	case tcell.KeyRune:
		return event.Rune()
	case tcell.KeyDown, tcell.KeyEnter, tcell.KeyCtrlE, tcell.KeyCtrlN, tcell.KeyCtrlJ:
		return 'j'
	case tcell.KeyUp, tcell.KeyCtrlY, tcell.KeyCtrlP, tcell.KeyCtrlK:
		return 'k'
	case tcell.KeyPgDn, tcell.KeyCtrlF, tcell.KeyCtrlV:
		return 'f'
	case tcell.KeyPgUp, tcell.KeyCtrlB:
		return 'b'
	case tcell.KeyCtrlU:
		return 'u'
	case tcell.KeyHome:
		return 'g'
	case tcell.KeyEnd:
		return 'G'
	case tcell.KeyCtrlD:
		return keyHalfDown
	case tcell.KeyLeft:
		return keyLeft
	case tcell.KeyRight:
		return keyRight
	case tcell.KeyCtrlL, tcell.KeyCtrlR:
		return keyRepaint
	case tcell.KeyEsc:
		return keyEsc
	case tcell.KeyTab:
		return keyTab
	case tcell.KeyBacktab:
		return keyBacktab
	}
	return keyNone
}

// scroll acts on key if it is one of less's, and reports whether it was.
func (m *model) scroll(key rune) bool {
	w, p := m.window()
	switch half := (w.rows + 1) / 2; key {
	case 'j', 'e':
		p.scroll(w, 1)
	case 'k', 'y':
		p.scroll(w, -1)
	case 'f':
		p.scroll(w, w.rows)
	case 'b':
		p.scroll(w, -w.rows)
	case keyHalfDown:
		p.scroll(w, half)
	case 'u':
		p.scroll(w, -half)
	case 'g', '<':
		p.top, p.atEnd = place{}, false
	case 'G', '>', 'F':
		p.atEnd = true
	case keyLeft:
		p.pan(w, -w.cols/2)
	case keyRight:
		if w.wrap {
			m.say("lines are wrapped; w turns that off")
		} else {
			p.pan(w, w.cols/2)
		}
	case keyRepaint:
		m.repaint = true
	default:
		return false
	}
	return true
}

func (m *model) command(key rune) {
	if m.help != nil {
		if m.help = nil; key == '?' || key == 'h' || key == keyEsc {
			return
		}
	}
	switch key {
	case 'q', 'Q':
		m.leaving = true
		m.do(func(c Controls) { c.Quit() })
	case ' ':
		m.do(func(c Controls) { c.RunNow() })
	case 'p':
		m.togglePause()
	case '+', '=':
		m.changeInterval(longer)
	case '-', '_':
		m.changeInterval(shorter)
	case '/':
		m.prompt = new(string)
	case 'n':
		m.findMatch(1)
	case 'N':
		m.findMatch(-1)
	case keyTab:
		m.findChange(1)
	case keyBacktab:
		m.findChange(-1)
	case '[':
		m.travel(-1)
	case ']':
		m.travel(1)
	case '*':
		m.toggleFilter()
	case keyEsc:
		m.back()
	case 'd':
		m.nextDiffMode()
	case 'w':
		m.opts.NoWrap, m.pager.left = !m.opts.NoWrap, 0
	case 'm':
		m.mouse = !m.mouse
	case 't':
		m.opts.NoTitle = !m.opts.NoTitle
	case 's':
		m.actions = append(m.actions, save(m.shown, m.opts.ShotsDir))
	case '?', 'h':
		m.help = new(pager)
	}
}

// confirm says what a key did, if there is no header or footer to show it.
func (m *model) confirm(text string) {
	if m.layout().header < 2 {
		m.say(text)
	}
}

// back returns to the live output, or if that is on screen forgets the search.
func (m *model) back() {
	if m.past == nil {
		m.search, m.found = nil, -1
	}
	m.past, m.filter = nil, false
}

func (m *model) togglePause() {
	paused := !m.paused
	m.do(func(c Controls) { c.Pause(paused) })
	if m.paused = paused; paused {
		m.confirm("paused")
	} else {
		m.confirm("resumed")
	}
}

func (m *model) nextDiffMode() {
	m.opts.Diff, m.trail, m.compared = (m.opts.Diff+1)%(DiffPermanent+1), nil, comparison{}
	m.confirm("diff " + m.opts.Diff.name())
}

func (m *model) changeInterval(step func(time.Duration) time.Duration) {
	if m.opts.Interval < 0 {
		m.say("this schedule has no interval to change")
		return
	}
	interval := step(m.opts.Interval)
	m.opts.Interval = interval
	m.actions = append(m.actions, func(c Controls) update {
		schedule := c.SetInterval(interval)
		return func(m *model) {
			m.opts.Schedule, m.urgent = schedule, true
			m.confirm(schedule)
		}
	})
}

// intervals returns the steps of + and -. Each divides a day, as --align needs.
func intervals() []time.Duration {
	const ms, s, m, h = time.Millisecond, time.Second, time.Minute, time.Hour
	return []time.Duration{
		100 * ms, 200 * ms, 500 * ms, s, 2 * s, 3 * s, 5 * s, 10 * s, 15 * s, 30 * s,
		m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h, 24 * h,
	}
}

func longer(d time.Duration) time.Duration {
	steps := intervals()
	if i, _ := slices.BinarySearch(steps, d+1); i < len(steps) {
		return steps[i]
	}
	return d
}

func shorter(d time.Duration) time.Duration {
	steps := intervals()
	if i, _ := slices.BinarySearch(steps, d); i > 0 {
		return steps[i-1]
	}
	return d
}
