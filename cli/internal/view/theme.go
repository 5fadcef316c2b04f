package view

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/page"
)

// A theme is the styles and signs of our own words. They use only the basic
// colours, which each terminal makes legible on its own background, and colour is
// never the only sign of anything.
type theme struct {
	color, unicode bool

	plain, strong, faint, badge     cells.Style
	accent, good, bad, warn, alarm  cells.Style
	match, current                  cells.Style
	ok, failed, dot, rule, ellipsis string
	up, down, axis, tick            string
	bars                            string // eight, from low to high
}

func newTheme(color, unicode bool) theme {
	t := theme{
		color: color, unicode: unicode,
		strong: cells.Style{Attrs: cells.Bold}, faint: cells.Style{Attrs: cells.Dim},
		badge: cells.Style{Attrs: cells.Reverse}, bad: cells.Style{Attrs: cells.Bold},
		warn: cells.Style{Attrs: cells.Bold}, alarm: cells.Style{Attrs: cells.Reverse | cells.Bold},
		match:   cells.Style{Attrs: cells.Reverse | cells.Underline},
		current: cells.Style{Attrs: cells.Reverse | cells.Underline | cells.Bold},
		dot:     " | ", rule: "-", ellipsis: "...", up: "^", down: "v", axis: "|", tick: "+", bars: "_.:=+*%#",
	}
	if color {
		t.accent.Fg, t.good.Fg, t.warn.Fg = tcell.ColorTeal, tcell.ColorGreen, tcell.ColorPurple
		t.bad.Fg, t.alarm.Fg = tcell.ColorMaroon, tcell.ColorMaroon
		t.match = cells.Style{Fg: tcell.ColorBlack, Bg: tcell.ColorOlive}
		t.current = cells.Style{Fg: tcell.ColorBlack, Bg: tcell.ColorTeal, Attrs: cells.Underline}
	}
	if unicode {
		t.ok, t.failed, t.dot, t.rule, t.ellipsis = "✓ ", "✗ ", " · ", "─", "…"
		t.up, t.down, t.axis, t.tick, t.bars = "↑", "↓", "│", "┤", "▁▂▃▄▅▆▇█"
	}
	return t
}

// sign returns what stands in the margin of a unified diff.
func (t theme) sign(kind page.Kind) cells.Cell {
	switch kind {
	case page.Removed, page.Replaced:
		return cells.Cell{Text: "-", Style: t.oldLine(kind)}
	case page.Added, page.Changed:
		return cells.Cell{Text: "+", Style: cells.Style{Fg: t.good.Fg, Attrs: cells.Bold}}
	}
	return cells.Blank()
}

// oldLine returns the style of a line of the output before. One that went
// stands out from those that only changed.
func (t theme) oldLine(kind page.Kind) cells.Style {
	if kind == page.Removed {
		return t.bad
	}
	return t.faint
}

// marker returns the character and colour of series i of a plot.
func (t theme) marker(i int) cells.Cell {
	const markers = "*o+x#@%"
	colors := [...]tcell.Color{tcell.ColorTeal, tcell.ColorOlive, tcell.ColorPurple, tcell.ColorGreen, tcell.ColorNavy, tcell.ColorMaroon}
	marker := cells.Cell{Text: string(markers[i%len(markers)])}
	if t.color {
		marker.Fg = colors[i%len(colors)]
	}
	return marker
}

// An item is a phrase in the header or footer.
type item struct {
	cells []cells.Cell
	rank  int // when room is short, the highest goes first
}

func phrase(rank int, style cells.Style, text string) item {
	return item{cells.Label(text, style), rank}
}

// join returns items in a row, with as many of the most important as fit in width.
func (t theme) join(items []item, width int) []cells.Cell {
	dot := cells.Label(t.dot, t.faint)
	items = slices.Clone(items)
	for {
		var row []cells.Cell
		worst := 0
		for i, it := range items {
			if i > 0 {
				row = append(row, dot...)
			}
			row = append(row, it.cells...)
			if it.rank >= items[worst].rank {
				worst = i
			}
		}
		if len(row) <= width || len(items) <= 1 {
			return t.shorten(row, width)
		}
		items = slices.Delete(items, worst, worst+1)
	}
}

// shorten ends row with an ellipsis if it is longer than width.
func (t theme) shorten(row []cells.Cell, width int) []cells.Cell {
	width = max(width, 0)
	if len(row) <= width {
		return row
	}
	ellipsis := cells.Label(t.ellipsis, t.faint)
	if width <= len(ellipsis) {
		ellipsis = nil
	}
	short := make([]cells.Cell, width-len(ellipsis), width)
	cells.Copy(short, row, 0)
	return append(short, ellipsis...)
}

// alignRight puts text, which fits, at the end of row.
func alignRight(row, text []cells.Cell) { copy(row[len(row)-len(text):], text) }
