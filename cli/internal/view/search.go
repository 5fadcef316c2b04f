package view

import (
	"context"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// A hit is where looking for a match or a change led.
type hit struct {
	ok      bool
	line    int
	offset  int  // in the line's visible text
	wrapped bool // it was found by going on from the other end
}

// startSearch goes to the first match of typed or, if that is empty, to the next of the last search.
func (m *model) startSearch(typed string) {
	if typed != "" {
		m.search, m.found = compile(typed), -1
		if m.matching != nil {
			m.stopHistorySearch()
			m.matching = &historySearch{matcher: m.search.matcher}
		}
	}
	m.whenReady(func() bool { return m.findMatch(1) })
}

// findMatch goes to the next line that matches, or with a step of -1 the
// previous. It reports false if it has to wait.
func (m *model) findMatch(step int) bool {
	if m.search == nil {
		m.say("search with / first")
		return true
	}
	if !m.finding.Busy() && m.pageIsReady() {
		p, search, from := m.page, m.search, m.searchStart(step)
		m.finding.Start(m.tasks, func(ctx context.Context) hit {
			h := findWrapping(from, step, p.Len(), func(n, step int) (int, bool) { return p.FindMatch(ctx, search.matcher, n, step) })
			if h.ok {
				h.offset = search.re.FindStringIndex(cells.Plain(p.Line(h.line).Raw()))[0]
			}
			return h
		})
	}
	h, done := m.finding.Take()
	if done {
		m.show(h, step, "no match for "+m.search.typed)
	}
	return done
}

// findChange is like findMatch, for a line that has changed.
func (m *model) findChange(step int) bool {
	if !m.pageIsReady() {
		return false
	}
	m.show(findWrapping(m.searchStart(step), step, m.page.Len(), m.page.FindChange), step, "no changes are marked")
	return true
}

// searchStart returns the line to look at first: the one after the last hit if
// that is on screen, or else the top one.
func (m *model) searchStart(step int) int {
	w := m.bodyWindow()
	from, to := m.pager.visible(w)
	if from == w.pinned {
		from = 0
	}
	switch {
	case m.found >= from && m.found < to:
		return m.found + step
	case step < 0:
		return from - 1
	}
	return from
}

// findWrapping calls find from a line on, and then from the other end of length lines.
func findWrapping(from, step, length int, find func(n, step int) (int, bool)) hit {
	if line, ok := find(from, step); ok {
		return hit{ok: true, line: line}
	}
	from = 0
	if step < 0 {
		from = length - 1
	}
	line, ok := find(from, step)
	return hit{ok: ok, line: line, wrapped: true}
}

// show scrolls to a hit, or says that there is none.
func (m *model) show(h hit, step int, none string) {
	switch {
	case !h.ok || h.line >= m.page.Len(): // a newer run may be shorter
		m.say(none)
		return
	case h.wrapped && step > 0:
		m.say("wrapped round to the top")
	case h.wrapped:
		m.say("wrapped round to the bottom")
	}
	m.found = h.line
	m.pager.reveal(m.bodyWindow(), h.line, h.offset)
}
