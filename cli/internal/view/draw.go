package view

import (
	"regexp"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/diff"
)

// A layout is the height of each part of the screen, from the top.
type layout struct{ header, body, plot, footer int }

// layout gives up the plot, then the header and footer, as the screen shrinks.
func (m *model) layout() layout {
	l := layout{body: m.rows}
	if !m.opts.NoTitle {
		l.header, l.footer = min(m.rows/3, 2), min(m.rows/4, 1)
		l.body -= l.header + l.footer
	}
	if m.opts.Plot && m.help == nil && l.body > minPlot {
		l.plot = max(l.body-max(m.plot.tallest, 1), l.body/2, minPlot)
		l.body -= l.plot
	}
	return l
}

// window returns the text that the scrolling keys act on, and its pager.
func (m *model) window() (*window, *pager) {
	w := &window{text: m.shown, cols: m.cols, rows: m.layout().body, wrap: !m.opts.NoWrap, line: &m.scratch}
	if m.help != nil {
		w.text, w.wrap = helpText(m.cols, m.look), true
		return w, m.help
	}
	return w, &m.pager
}

// draw fills g with the screen as of now. It does not change the model.
func (m *model) draw(g *cells.Grid, now time.Time) {
	g.Reset(m.cols, m.rows)
	l := m.layout()
	if l.header > 0 {
		m.drawTitle(g.Row(0), now)
	}
	if l.header > 1 {
		m.drawRule(g.Row(1), now)
	}
	from, to := m.drawBody(g, l.header)
	if l.plot > 0 {
		m.plot.draw(g, l.header+l.body, l.plot, m.look)
	}
	if bottom := g.Row(m.rows - 1); !m.drawMessage(bottom, now) && (l.footer > 0 || m.past != nil && m.rows > 1) {
		cells.Clear(bottom)
		m.drawFooter(bottom, from, to)
	}
}

// drawBody returns the range of lines that it showed.
func (m *model) drawBody(g *cells.Grid, top int) (from, to int) {
	w, p := m.window()
	search := m.highlighted()
	p.each(w, func(n int) {
		if to == 0 {
			from = n
		}
		if to = n + 1; m.help == nil {
			m.unstyle(w.line)
			m.light(w.line, n, search)
		}
	}, func(y int, s strip) {
		row := g.Row(top + y)
		for x := s.to - s.from; x < len(row) && w.line.Fill != tcell.ColorDefault; x++ {
			row[x].Bg = w.line.Fill
		}
		cells.Copy(row[:min(s.to-s.from, len(row))], w.line.Cells, s.from)
	})
	return from, to
}

// unstyle takes the command's styles off a line, if they are not wanted.
func (m *model) unstyle(line *cells.Line) {
	if !m.opts.OutputColor {
		line.Fill = tcell.ColorDefault
		for x := range line.Cells {
			line.Cells[x].Style = cells.Style{}
		}
	}
}

// light marks the changes and the matches in line n.
func (m *model) light(line *cells.Line, n int, search *regexp.Regexp) {
	flip := func(s *cells.Style) { s.Attrs ^= cells.Reverse }
	if m.changes != nil && m.changes.Count(n, n+1) > 0 {
		spans := []diff.Span(nil)
		if m.opts.Diff != DiffLine {
			spans = m.changes.Words(n)
		}
		if len(spans) == 0 { // the whole line, which is given a cell if it has none
			if len(line.Cells) == 0 {
				line.Cells = append(line.Cells, cells.Blank())
			}
			spans = []diff.Span{{End: len(cells.Text(line.Cells))}}
		}
		restyle(line.Cells, spans, flip)
	}
	if search != nil {
		var spans []diff.Span
		for _, match := range search.FindAllStringIndex(cells.Text(line.Cells), -1) {
			spans = append(spans, diff.Span{Start: match[0], End: match[1]})
		}
		style := m.look.match
		if n == m.found {
			style = m.look.current
		}
		restyle(line.Cells, spans, func(s *cells.Style) { s.Fg, s.Bg, s.Attrs = style.Fg, style.Bg, style.Attrs })
	}
}

// restyle applies change to the cells whose text overlaps one of spans.
func restyle(row []cells.Cell, spans []diff.Span, change func(*cells.Style)) {
	offset, inside := 0, false
	for x := range row {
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

// parting returns the output that is on screen, as text to leave on the terminal.
func (m *model) parting(now time.Time) string {
	m.help, m.opts.Diff, m.opts.Plot = nil, DiffOff, false
	m.absorb(now)
	m.refresh()
	w, p := m.window()
	var out strings.Builder
	open := false
	p.each(w, func(int) { m.unstyle(w.line) }, func(_ int, s strip) {
		row := make([]cells.Cell, min(s.to-s.from, w.cols))
		cells.Copy(row, w.line.Cells, s.from)
		out.WriteString(cells.Encode(row))
		if open = s.wraps; !open {
			out.WriteByte('\n')
		}
	})
	if open {
		out.WriteByte('\n')
	}
	return out.String()
}
