package view

import (
	"context"
	"math"
	"regexp"

	"github.com/gdamore/tcell/v2"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/diff"
	"github.com/every/every/cli/internal/view/internal/page"
	"github.com/every/every/cli/internal/view/internal/task"
)

// highlights are the changed words and the matches in the lines on screen.
type highlights struct {
	scope   highlightScope
	lines   map[int]lineHighlights // by line of scope.page; at first, perhaps for an earlier scope
	finding task.Task[map[int]lineHighlights]
}

type highlightScope struct {
	page             *page.Page
	pinned, from, to int // the lines before pinned are on screen, and those from up to to
	search           *regexp.Regexp
	words            bool
}

type lineHighlights struct{ words, matches []diff.Span }

// updateHighlights finds the highlights for the next frame, or sets about it.
func (m *model) updateHighlights() {
	w := m.bodyWindow()
	scope := highlightScope{page: m.page, pinned: w.pinned, search: m.highlighted(), words: m.opts.Diff != DiffLine}
	scope.from, scope.to = m.pager.visible(w)
	h := &m.highlights
	if scope != h.scope {
		if scope.page != h.scope.page {
			h.lines = nil
		}
		h.scope = scope
		if scope.search == nil && m.page.CountChanges(0, scope.pinned)+m.page.CountChanges(scope.from, scope.to) == 0 {
			h.finding.Stop()
			h.lines = nil
		} else {
			h.finding.Start(m.tasks, scope.find)
		}
	}
	if lines, ok := h.finding.Take(); ok {
		h.lines = lines
	}
}

func (s highlightScope) find(ctx context.Context) map[int]lineHighlights {
	lines := map[int]lineHighlights{}
	for _, part := range [][2]int{{0, s.pinned}, {s.from, s.to}} {
		for n := part[0]; n < part[1] && ctx.Err() == nil; n++ {
			lines[n] = s.findInLine(s.page.Line(n))
		}
	}
	return lines
}

func (s highlightScope) findInLine(line page.Line) (h lineHighlights) {
	// In a unified diff, the margin is enough to mark a line that is all new.
	if s.words && (line.Kind == page.Changed || line.Kind == page.Added && !s.page.Unified) {
		h.words = s.page.Words(line)
		if len(h.words) == 0 {
			h.words = wholeLine()
		}
	}
	if s.search != nil {
		for _, match := range s.search.FindAllStringIndex(cells.Plain(line.Raw()), -1) {
			h.matches = append(h.matches, diff.Span{Start: match[0], End: match[1]})
		}
	}
	return h
}

func wholeLine() []diff.Span { return []diff.Span{{End: math.MaxInt}} }

// highlight marks the changes and the matches in line n of the page.
func (m *model) highlight(line *cells.Line, n int, kind page.Kind) {
	h := m.highlights.lines[n]
	if m.opts.Diff == DiffLine && kind != page.Same {
		h.words = wholeLine()
	}
	if h.words != nil && len(line.Cells) == 0 {
		line.Cells = append(line.Cells, cells.Blank())
	}
	restyle(line.Cells, h.words, func(s *cells.Style) { s.Attrs ^= cells.Reverse })
	if kind.IsOld() {
		line.Fill = tcell.ColorDefault
		restyle(line.Cells, wholeLine(), func(s *cells.Style) { *s = m.theme.oldLine(kind) })
	}
	style := m.theme.match
	if n == m.found {
		style = m.theme.current
	}
	restyle(line.Cells, h.matches, func(s *cells.Style) { s.Fg, s.Bg, s.Attrs = style.Fg, style.Bg, style.Attrs })
}

// restyle applies change to the cells whose text overlaps one of spans.
func restyle(row []cells.Cell, spans []diff.Span, change func(*cells.Style)) {
	offset, inside := 0, false
	for x := 0; x < len(row) && len(spans) > 0; x++ {
		if size := len(row[x].Text); size > 0 {
			for len(spans) > 0 && spans[0].End <= offset {
				spans = spans[1:]
			}
			offset += size
			inside = len(spans) > 0 && spans[0].Start < offset
		}
		if inside {
			change(&row[x].Style)
		}
	}
}
