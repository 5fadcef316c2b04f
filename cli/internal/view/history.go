package view

import "github.com/every/every/cli/internal/view/internal/text"

// A visit is an entry of the history that is on screen. It outlasts the entry.
type visit struct {
	index        int
	run          run
	before, text *text.Text // before is nil for the oldest
}

// listed reports whether entry n passes the filter.
func (m *model) listed(n int) bool { return !m.filter || m.history.At(n).Matches(m.search) }

// travel goes to the next older output if step is -1, or the next newer if 1.
func (m *model) travel(step int) {
	oldest, newest := m.history.Range()
	from := newest
	switch {
	case m.past != nil:
		from = max(m.past.index, oldest-1)
	case step > 0:
		m.say("this is the newest output")
		return
	case m.log != nil || m.partial():
		from++ // the newest entry is not what is on screen
	}
	for n := from + step; n >= oldest && n <= newest; n += step {
		if m.listed(n) && (step < 0 || n < newest) {
			m.visit(n)
			return
		}
	}
	switch {
	case step > 0:
		m.past = nil
	case m.filter:
		m.say("no older output matches")
	default:
		m.say("no older output")
	}
}

func (m *model) visit(n int) {
	entry := m.history.At(n)
	m.past = &visit{index: n, run: entry.Info, text: entry.Text()}
	if earlier := m.history.At(n - 1); earlier != nil {
		m.past.before = earlier.Text()
	}
}

// standing returns how many entries pass the filter: up to the one on screen, and in all.
func (m *model) standing() (position, total int) {
	oldest, newest := m.history.Range()
	for n := oldest; n <= newest; n++ {
		if m.listed(n) {
			if total++; m.past != nil && n <= m.past.index {
				position = total
			}
		}
	}
	return position, total
}

// toggleFilter hides the history that does not match the search, or shows it
// again. If what is on screen does not match, the newest match takes its place.
func (m *model) toggleFilter() {
	if m.search == nil {
		m.say("search with / first")
		return
	}
	m.filter = !m.filter
	if _, matches := m.shown.Find(m.search, 0, 1); matches || !m.filter {
		return
	}
	for oldest, n := m.history.Range(); n >= oldest; n-- {
		if m.listed(n) {
			m.visit(n)
			return
		}
	}
	m.say("no output in history matches")
}
