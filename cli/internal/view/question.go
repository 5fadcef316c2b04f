package view

import "github.com/every/every/cli/internal/view/internal/text"

// A bookmark is what the reader was looking at when a run asked a question.
type bookmark struct {
	position int
	pager    pager
	help     *pager
	filter   *text.Matcher
}

// showQuestion goes to the end of the live output, unfiltered. The keys are the
// run's by now, so the reader cannot.
func (m *model) showQuestion() {
	if m.running == nil || m.bookmark != nil {
		return
	}
	m.bookmark = &bookmark{m.position, m.pager, m.help, m.filter}
	m.position, m.pager, m.help, m.filter = live, pager{atEnd: true}, nil, nil
}

// leaveQuestion undoes showQuestion.
func (m *model) leaveQuestion() {
	if b := m.bookmark; b != nil {
		m.position, m.pager, m.help, m.filter = b.position, b.pager, b.help, b.filter
		m.bookmark = nil
	}
}
