package view

import (
	"cmp"
	"math"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/page"
)

// A place is one screen row of a page.
type place struct{ line, row int }

func (p place) before(q place) bool { return cmp.Or(p.line-q.line, p.row-q.row) < 0 }

// A pager is where the reader has scrolled to. That may lie beyond the end of
// a page, so that a run with short output does not lose it.
type pager struct {
	top   place
	left  int  // columns hidden, when not wrapping
	atEnd bool // keep to the end as it moves
}

// A window is a page in a space of some size. It lays out only the lines that
// it is asked about.
type window struct {
	page       *page.Page
	cols, rows int // of the part that scrolls
	pinned     int // the lines above that part
	pinnedRows int
	wrap       bool
	line       *cells.Line // the last one laid out
	starts     []int       // the first column of each of its rows
}

// newWindow pins as much of the page's header as leaves a row to scroll in.
func newWindow(p *page.Page, cols, rows int, wrap bool, scratch *cells.Line) *window {
	w := &window{page: p, cols: cols, rows: rows, wrap: wrap, line: scratch}
	for w.pinned < p.HeaderLen() {
		height := w.height(w.pinned)
		if height >= w.rows {
			break
		}
		w.pinned++
		w.pinnedRows += height
		w.rows -= height
	}
	return w
}

// layOut lays out a line, as far as the given column at least.
func (w *window) layOut(raw string, pen cells.Style, columns int) {
	w.line.SetStart(raw, pen, columns)
	if w.wrap {
		w.starts = w.line.Wrap(w.starts[:0], w.cols)
	} else {
		w.starts = append(w.starts[:0], 0)
	}
}

// height returns the number of rows that a line takes.
func (w *window) height(line int) int {
	if !w.wrap || line >= w.page.Len() {
		return 1
	}
	w.layOut(w.page.Line(line).Raw(), cells.Style{}, math.MaxInt)
	return len(w.starts)
}

// start returns the first place that scrolls.
func (w *window) start() place { return place{line: w.pinned} }

// move returns the place n rows below p, or above it if n is negative. It
// stops at the start, and just past the last row.
func (w *window) move(p place, n int) place {
	p.row += n
	for p.row < 0 {
		p.line--
		if p.line < w.pinned {
			return w.start()
		}
		p.row += w.height(p.line)
	}
	for p.row > 0 && p.line < w.page.Len() {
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
	if !w.start().before(p) {
		return w.start()
	}
	if p.row > 0 {
		p.row = min(p.row, w.height(p.line)-1)
	}
	if p.line+w.rows <= w.page.Len() {
		return p
	}
	if end := w.move(place{line: w.page.Len()}, -w.rows); end.before(p) {
		return end
	}
	return p
}

// first returns the top row of the part that scrolls.
func (p *pager) first(w *window) place {
	if p.atEnd {
		return w.clamp(place{line: w.page.Len()})
	}
	return w.clamp(p.top)
}

// visible returns the range of lines that are at least partly in the part that scrolls.
func (p *pager) visible(w *window) (from, to int) {
	top := p.first(w)
	return top.line, min(w.move(top, w.rows-1).line+1, w.page.Len())
}

func (p *pager) scroll(w *window, rows int) {
	p.top = w.clamp(w.move(p.first(w), rows))
	p.atEnd = p.atEnd && rows > 0
}

// pan scrolls sideways, no further than shows the end of the longest line on screen.
func (p *pager) pan(w *window, cols int) {
	widest := 0
	p.each(w, func(int, page.Line) { widest = max(widest, len(w.line.Cells)) }, func(int, segment) {})
	p.left = max(min(p.left+cols, widest-w.cols), 0)
}

// reveal scrolls so that the byte at offset in a line's visible text is in the top row.
func (p *pager) reveal(w *window, line, offset int) {
	w.layOut(w.page.Line(line).Raw(), cells.Style{}, math.MaxInt)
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

// A segment is the part of a line that falls on one row of the screen.
type segment struct {
	from, to int  // columns of the line
	wraps    bool // the line goes on in the next row
}

// each calls show for the rows on screen, from the top, with the line in
// w.line. Before a line's first row it calls decorate, which may restyle it.
func (p *pager) each(w *window, decorate func(n int, line page.Line), show func(y int, s segment)) {
	var follower page.Line // what comes after the last line laid out, in its own text
	var pen cells.Style
	y := 0
	fill := func(top place, bottom int) {
		for n := top.line; n < w.page.Len() && y < bottom; n++ {
			columns := p.left + 2*w.cols // enough for pan to tell that it can go on
			if w.wrap {
				columns = (top.row + bottom - y) * w.cols
			}
			line := w.page.Line(n)
			if line.Text != follower.Text || line.Number != follower.Number {
				pen = line.Text.StyleAt(line.Number)
			}
			w.layOut(line.Raw(), pen, columns)
			pen = w.line.Pen
			follower = page.Line{Text: line.Text, Number: line.Number + 1}
			decorate(n, line)
			for row := top.row; row < len(w.starts) && y < bottom; row++ {
				show(y, p.segment(w, row))
				y++
			}
			top.row = 0
		}
	}
	top := p.first(w)
	fill(place{}, w.pinnedRows)
	fill(top, w.pinnedRows+w.rows)
}

// segment returns a row of the line that w laid out last.
func (p *pager) segment(w *window, row int) segment {
	end := len(w.line.Cells)
	switch {
	case !w.wrap:
		return segment{from: min(p.left, end), to: end}
	case row+1 < len(w.starts):
		return segment{from: w.starts[row], to: w.starts[row+1], wraps: true}
	}
	return segment{from: w.starts[row], to: end}
}
