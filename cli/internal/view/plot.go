package view

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// minPlot is the fewest rows that hold a caption, a graph and its times.
const minPlot = 4

// draw graphs the series in the given rows of g.
func (s *series) draw(g *cells.Grid, top, rows int, l look) {
	low, high, ok := s.bounds()
	if !ok {
		copy(g.Row(top+rows/2), l.shorten(cells.Label("no number to plot yet", l.faint), g.Cols))
		return
	}
	if rows > 2*minPlot {
		top, rows = top+1, rows-1 // a gap below the output
	}
	first, last := s.samples[0], s.samples[len(s.samples)-1]
	height := rows - 2
	labels := axisLabels(low, high, height)
	margin := 0
	for _, label := range labels {
		margin = max(margin, len(label)+2)
	}
	if g.Cols < margin+2 {
		return
	}
	latest := phrase(0, l.warn, "no number in the last run")
	if !math.IsNaN(last.value) {
		latest = phrase(0, l.strong, "last "+formatNumber(last.value))
	}
	copy(g.Row(top)[margin:], l.join([]item{
		latest, phrase(2, l.faint, "min "+formatNumber(low)), phrase(1, l.faint, "max "+formatNumber(high)),
	}, g.Cols-margin))

	c := newCanvas(g.Cols-margin, height)
	c.trace(s.samples, low, high)
	for y, label := range labels {
		row, axis := g.Row(top+1+y), l.axis
		if label != "" {
			axis = l.tick
		}
		alignRight(row[:margin], cells.Label(label+" "+axis, l.faint))
		c.drawRow(row[margin:], y, l)
	}

	times := g.Row(top + rows - 1)[margin:]
	start, end := cells.Label(clock(first.at, last.at), l.faint), cells.Label(last.at.Format(time.TimeOnly), l.faint)
	if len(start)+len(end) < len(times) {
		copy(times, start)
		alignRight(times, end)
	}
}

// axisLabels returns a label or "" for each row, from the top.
func axisLabels(low, high float64, rows int) []string {
	labels := make([]string, rows)
	if low == high {
		labels[rows/2] = formatNumber(low)
		return labels
	}
	labels[0], labels[rows-1] = formatNumber(high), formatNumber(low)
	if rows > 2*minPlot {
		// The value in the middle of the middle row, to about a row's height.
		step := (high/2 - low/2) / float64(rows) * 2
		unit := math.Pow10(int(math.Floor(math.Log10(step))))
		if middle := math.Round((high-step*(float64(rows/2)+0.5))/unit) * unit; middle > low && middle < high {
			labels[rows/2] = formatNumber(cmp.Or(middle, 0)) // never -0
		}
	}
	return labels
}

// formatNumber writes v in full, but for the last digits, which hold rounding error.
func formatNumber(v float64) string { return strconv.FormatFloat(v, 'g', 14, 64) }

// A canvas is a grid of cells of two by four dots, as braille patterns have.
type canvas struct {
	cols, rows int
	dots       []uint8
}

func newCanvas(cols, rows int) *canvas { return &canvas{cols, rows, make([]uint8, cols*rows)} }

func (c *canvas) set(x, y int) {
	bit := [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	c.dots[y/4*c.cols+x/2] |= bit[y%4][x%2]
}

// trace joins the samples with lines, leaving a gap at each that has no value.
func (c *canvas) trace(samples []sample, low, high float64) {
	start := samples[0].at
	span := samples[len(samples)-1].at.Sub(start)
	lastX, lastY, joined := 0, 0, false
	for _, s := range samples {
		if math.IsNaN(s.value) {
			joined = false
			continue
		}
		// Halved, so that the difference of two huge values is finite.
		x, y := scale(float64(s.at.Sub(start))/float64(span), 1, 2*c.cols), scale((high/2-s.value/2)/(high/2-low/2), 0.5, 4*c.rows)
		c.set(x, y)
		for i, steps := 1, max(x-lastX, y-lastY, lastY-y); joined && i < steps; i++ {
			part := float64(i) / float64(steps)
			c.set(lastX+int(math.Round(part*float64(x-lastX))), lastY+int(math.Round(part*float64(y-lastY))))
		}
		lastX, lastY, joined = x, y, true
	}
}

// scale returns which of n dots lies at a fraction of the way along. If the
// fraction is not a number, because there is no way to go, it uses otherwise.
func scale(fraction, otherwise float64, n int) int {
	if math.IsNaN(fraction) {
		fraction = otherwise
	}
	return int(math.Round(min(max(fraction, 0), 1) * float64(n-1)))
}

func (c *canvas) drawRow(row []cells.Cell, y int, l look) {
	const braille = 0x2800
	for x, dots := range c.dots[y*c.cols : (y+1)*c.cols] {
		if dots == 0 {
			continue
		}
		if row[x] = (cells.Cell{Text: "*", Style: l.accent}); l.unicode {
			row[x].Text = string(braille + rune(dots))
		}
	}
}
