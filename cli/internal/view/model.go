package view

import (
	"regexp"
	"time"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/diff"
	"github.com/every/every/cli/internal/view/internal/text"
)

const (
	// slowRun is how long a run goes on before it is shown in progress. A
	// quicker one replaces the last in one go, without flicker.
	slowRun    = 300 * time.Millisecond
	flashTime  = 3 * time.Second
	noticeTime = 10 * time.Second
	maxRecent  = 64 // runs in the strip
)

// A model is all that the screen shows. It does no input or output: what it
// wants done, it adds to actions.
type model struct {
	opts       Options // as the keys have changed them
	look       look
	cols, rows int
	hasKeys    bool
	mouse      bool

	next             time.Time
	paused           bool
	leaving          bool      // a key has asked for the end
	running          *progress // nil between runs
	recent           []Result
	last             *run       // nil until one has ended
	previous, latest *text.Text // of the last two runs; nil until there is such a run
	log              *output    // nil unless following
	logged           *text.Text
	history          text.History[run]
	past             *visit // nil when live
	plot             series

	shown    *text.Text    // chosen by refresh
	changes  *diff.Changes // what is lit in shown, or nil
	compared comparison    // what changes was made from
	trail    *diff.Changes // up to latest, in DiffPermanent

	pager  pager
	help   *pager  // nil unless help is open
	prompt *string // the search being typed, or nil
	search *regexp.Regexp
	sought string // search, as typed
	found  int    // the line of the current match, or -1
	filter bool   // skip history that does not match search

	flash, notice message
	held          string
	release       func() // ends a hold; nil if there is none

	actions       []action
	urgent        bool // a person is waiting for the next frame
	unchanged     bool // set by an update that the screen does not show
	repaint, beep bool
	scratch       cells.Line // reused by each window
}

// An action is done outside the model's lock, and may return an update.
type action func(Controls) update

// A run is one that has ended.
type run struct {
	Result
	number int
	ended  time.Time // by the wall clock, which counts a suspend
}

// A progress is a run that has not ended.
type progress struct {
	number  int
	started time.Time
	output  *output
	sofar   *text.Text // nil until some is worth showing
}

// A message is shown in the footer for a while.
type message struct {
	text  string
	until time.Time
}

type comparison struct {
	before, after *text.Text
	permanent     bool
}

func newModel(opts Options) *model {
	m := &model{opts: opts, shown: new(text.Text), logged: new(text.Text), found: -1}
	m.history.Budget = opts.History
	m.pager.atEnd = opts.Follow
	return m
}

// do asks for a call of one of the controls.
func (m *model) do(call func(Controls)) {
	m.actions = append(m.actions, func(c Controls) update { call(c); return nil })
}

func (m *model) say(text string) { m.flash = message{text, time.Now().Add(flashTime)} }

func (m *model) resize(cols, rows int) {
	if m.cols != 0 && (cols != m.cols || rows != m.rows) {
		m.do(func(c Controls) { c.Resized() })
	}
	m.cols, m.rows, m.repaint, m.urgent = cols, rows, true, true
}

func (m *model) hold(text string, release func()) {
	if !m.hasKeys {
		release()
		return
	}
	m.held, m.release = text, release
	m.help, m.prompt, m.past = nil, nil, nil
}

func (m *model) begin(number int, started time.Time, out *output) {
	// A quick run changes nothing on screen until it ends, unless there was a countdown to it.
	m.unchanged = m.last != nil && !m.longWait()
	m.running, m.next = &progress{number: number, started: started, output: out}, time.Time{}
}

func (m *model) expect(next time.Time) {
	before := m.longWait()
	m.next = next
	m.unchanged = !before && !m.longWait()
}

func (m *model) end(out *text.Text, result Result, now time.Time) {
	ended := run{result, m.running.number, now.Round(0)}
	unseen := m.latest != nil && !m.partial()
	m.running = nil
	if result.Stopped && (out.Len() == 0 || m.leaving && unseen) {
		return // what is on screen is worth more than this fragment
	}
	m.last = &ended
	m.recent = append(m.recent[max(len(m.recent)+1-maxRecent, 0):], result)
	m.beep = m.beep || m.opts.Beep && result.failed()
	if m.latest == nil || !diff.Same(m.latest, out, m.opts.Ignore) {
		m.history.Add(out, ended)
	}
	m.previous, m.latest = m.latest, out
	if time.Since(now) < frameGap { // when behind, let one comparison span several runs
		m.extendTrail()
	}
	if m.opts.Plot {
		m.plot.add(out, m.opts.PlotPattern, ended.ended)
	}
}

func (r Result) failed() bool { return r.TimedOut || r.Exit != 0 && !r.Stopped }

// extendTrail adds the latest run's changes to those kept in DiffPermanent.
func (m *model) extendTrail() {
	switch {
	case m.opts.Diff != DiffPermanent || m.latest == nil:
	case m.trail != nil && m.trail.Text() == m.latest:
	case m.trail != nil:
		m.trail = m.trail.Accumulate(m.latest)
	case m.previous != nil:
		m.trail = diff.Baseline(m.previous, m.opts.Ignore).Accumulate(m.latest)
	default:
		m.trail = diff.Baseline(m.latest, m.opts.Ignore)
	}
}

// slow reports whether a run is in progress, and to be shown so.
func (m *model) slow(now time.Time) bool {
	return m.running != nil && (m.last == nil || now.Sub(m.running.started) >= slowRun)
}

// arriving reports whether there is new output to show.
func (m *model) arriving(now time.Time) bool {
	if m.log != nil {
		return m.log.unseen.Load()
	}
	return m.slow(now) && m.running.output.unseen.Load()
}

// absorb takes in the output that has arrived.
func (m *model) absorb(now time.Time) {
	if arriving := m.arriving(now); arriving && m.log != nil {
		m.logged = m.log.snapshot()
	} else if arriving {
		m.running.sofar = m.running.output.snapshot()
	}
}

// refresh works out what to show, and what to light up in it.
func (m *model) refresh() {
	m.extendTrail()
	c := m.choose()
	m.shown = c.after
	switch {
	case m.opts.Diff == DiffOff || c.before == nil:
		m.changes, c = nil, comparison{}
	case c == m.compared:
	case !c.permanent:
		m.changes = diff.Compare(c.before, c.after, m.opts.Ignore)
	case c.after == m.latest:
		m.changes = m.trail
	default:
		m.changes = m.trail.Accumulate(c.after)
	}
	m.compared = c
}

// choose returns the text to show, and the one to compare it with if any.
func (m *model) choose() comparison {
	permanent := m.opts.Diff == DiffPermanent
	switch {
	case m.past != nil:
		return comparison{before: m.past.before, after: m.past.text}
	case m.log != nil:
		return comparison{after: m.logged}
	case m.partial():
		return comparison{m.latest, m.running.sofar, permanent}
	case m.latest != nil:
		return comparison{m.previous, m.latest, permanent}
	}
	return comparison{after: new(text.Text)}
}

// partial reports whether the live output is that of the run in progress: it is
// once that has reached the place to which the reader has scrolled.
func (m *model) partial() bool {
	if m.running == nil || m.running.sofar == nil || m.running.sofar.Len() == 0 {
		return false
	}
	return m.latest == nil || m.pager.atEnd || m.running.sofar.Len() > min(m.pager.top.line, m.latest.Len()-1)
}
