package view

import (
	"cmp"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/text"
)

// A place is one screen row of a text.
type place struct{ line, row int }

func (p place) before(q place) bool { return cmp.Or(p.line-q.line, p.row-q.row) < 0 }

// A pager is where the reader has scrolled to. That may lie beyond the end of
// a text, so that a run with short output does not lose it.
type pager struct {
	top   place
	left  int  // columns hidden, when not wrapping
	atEnd bool // keep to the end as it moves
}

// A window is a text in a space of some size. It lays out only the lines that
// it is asked about.
type window struct {
	text       *text.Text
	cols, rows int
	wrap       bool
	line       *cells.Line // the last one laid out
	starts     []int       // the first column of each of its rows
}

func (w *window) layOut(raw string, pen cells.Style) {
	w.line.Set(raw, pen)
	if w.wrap {
		w.starts = w.line.Wrap(w.starts[:0], w.cols)
	} else {
		w.starts = append(w.starts[:0], 0)
	}
}

// height returns the number of rows that a line takes.
func (w *window) height(line int) int {
	if !w.wrap {
		return 1
	}
	w.layOut(w.text.Line(line), cells.Style{})
	return len(w.starts)
}

// move returns the place n rows below p, or above it if n is negative. It
// stops at the first row, and just past the last.
func (w *window) move(p place, n int) place {
	for p.row += n; p.row < 0; p.row += w.height(p.line) {
		if p.line--; p.line < 0 {
			return place{}
		}
	}
	for p.row > 0 && p.line < w.text.Len() {
		height := w.height(p.line)
		if p.row < height {
			break
		}
		p = place{p.line + 1, p.row - height}
	}
	return p
}

// clamp returns the top row of the screenful that starts nearest to p.
func (w *window) clamp(p place) place {
	if p.row > 0 {
		p.row = min(p.row, w.height(p.line)-1)
	}
	if p == (place{}) || p.line+w.rows <= w.text.Len() {
		return p
	}
	if end := w.move(place{line: w.text.Len()}, -w.rows); end.before(p) {
		return end
	}
	return p
}

// first returns the top row on screen.
func (p *pager) first(w *window) place {
	if p.atEnd {
		return w.clamp(place{line: w.text.Len()})
	}
	return w.clamp(p.top)
}

// visible returns the range of lines that are at least partly on screen.
func (p *pager) visible(w *window) (from, to int) {
	top := p.first(w)
	return top.line, min(w.move(top, w.rows-1).line+1, w.text.Len())
}

func (p *pager) scroll(w *window, rows int) {
	p.top, p.atEnd = w.clamp(w.move(p.first(w), rows)), p.atEnd && rows > 0
}

// pan scrolls sideways, no further than shows the end of the longest line on screen.
func (p *pager) pan(w *window, cols int) {
	widest := 0
	for _, raw := range w.text.Lines(p.visible(w)) {
		w.layOut(raw, cells.Style{})
		widest = max(widest, len(w.line.Cells))
	}
	p.left = max(min(p.left+cols, widest-w.cols), 0)
}

// reveal scrolls so that the byte at offset in a line's visible text is in the top row.
func (p *pager) reveal(w *window, line, offset int) {
	w.layOut(w.text.Line(line), cells.Style{})
	column := 0
	for ; column < len(w.line.Cells) && offset > 0; column++ {
		offset -= len(w.line.Cells[column].Text)
	}
	p.top, p.atEnd = place{line: line}, false
	for row, start := range w.starts {
		if start <= column {
			p.top.row = row
		}
	}
	if !w.wrap && (column < p.left || column >= p.left+w.cols) {
		p.left = max(column-w.cols/2, 0)
	}
}

// A strip is the part of a line that falls on one row of the screen.
type strip struct {
	from, to int  // columns of the line
	wraps    bool // the line goes on in the next row
}

// each calls show for the rows on screen, from the top, with the line in
// w.line. Before a line's first row it calls decorate, which may restyle it.
func (p *pager) each(w *window, decorate func(line int), show func(y int, s strip)) {
	top, y := p.first(w), 0
	pen := w.text.StyleAt(top.line)
	for n, raw := range w.text.Lines(top.line, w.text.Len()) {
		if y == w.rows {
			return
		}
		w.layOut(raw, pen)
		pen = w.line.Pen
		decorate(n)
		for row := top.row; row < len(w.starts) && y < w.rows; row, y = row+1, y+1 {
			s := strip{from: w.starts[row], to: len(w.line.Cells)}
			if !w.wrap {
				s.from = min(p.left, s.to)
			} else if s.wraps = row+1 < len(w.starts); s.wraps {
				s.to = w.starts[row+1]
			}
			show(y, s)
		}
		top.row = 0
	}
}
