package view

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"github.com/every/every/cli/internal/view/internal/cells"
)

const maxPattern = 1000 // bytes

// compile takes typed for a regular expression if it is one, and otherwise for
// plain text. Case matters only if it has a capital.
func compile(typed string) *regexp.Regexp {
	flags := "(?i)"
	if strings.ContainsFunc(typed, unicode.IsUpper) {
		flags = ""
	}
	if re, err := regexp.Compile(flags + typed); err == nil {
		return re
	}
	return regexp.MustCompile(flags + regexp.QuoteMeta(typed))
}

// highlighted returns the search whose matches are lit, or nil.
func (m *model) highlighted() *regexp.Regexp {
	if m.prompt != nil && *m.prompt != "" {
		return compile(*m.prompt)
	}
	return m.search
}

// edit takes a key typed at the search prompt.
func (m *model) edit(event *tcell.EventKey) {
	typed := *m.prompt
	switch event.Key() {
	case tcell.KeyRune:
		if len(typed) < maxPattern {
			*m.prompt += string(event.Rune())
		}
	case tcell.KeyBackspace:
		_, size := utf8.DecodeLastRuneInString(typed)
		if *m.prompt = typed[:len(typed)-size]; typed == "" {
			m.prompt = nil
		}
	case tcell.KeyCtrlU:
		*m.prompt = ""
	case tcell.KeyCtrlW:
		*m.prompt = typed[:strings.LastIndexByte(strings.TrimRight(typed, " "), ' ')+1]
	case tcell.KeyEsc, tcell.KeyCtrlG:
		m.prompt = nil
	case tcell.KeyEnter, tcell.KeyCtrlJ:
		if m.prompt = nil; typed != "" {
			m.search, m.sought, m.found = compile(typed), typed, -1
		}
		m.findMatch(1)
	}
}

// findMatch goes to the next line that matches, or with a step of -1 the previous.
func (m *model) findMatch(step int) {
	if m.search == nil {
		m.say("search with / first")
		return
	}
	line, ok := m.seek(step, func(n, step int) (int, bool) { return m.shown.Find(m.search, n, step) })
	if !ok {
		m.say("no match for " + m.sought)
		return
	}
	w, p := m.window()
	p.reveal(w, line, m.search.FindStringIndex(cells.Plain(m.shown.Line(line)))[0])
}

// findChange goes to the next lit line, or with a step of -1 the previous.
func (m *model) findChange(step int) {
	if m.changes == nil || m.changes.Count(0, m.shown.Len()) == 0 {
		m.say("no changes are lit")
		return
	}
	line, _ := m.seek(step, m.changes.Find)
	w, p := m.window()
	p.reveal(w, line, 0)
}

// seek moves found on to the next line that find gives, starting from the top
// of the screen if found is not on it, and wrapping round.
func (m *model) seek(step int, find func(n, step int) (int, bool)) (line int, ok bool) {
	w, p := m.window()
	from, to := p.visible(w)
	if m.found >= from && m.found < to {
		from = m.found + step
	} else if step < 0 {
		from--
	}
	if line, ok = find(from, step); !ok {
		restart, end := 0, "top"
		if step < 0 {
			restart, end = m.shown.Len()-1, "bottom"
		}
		if line, ok = find(restart, step); !ok {
			return 0, false
		}
		m.say("wrapped round to the " + end)
	}
	m.found = line
	return line, true
}
