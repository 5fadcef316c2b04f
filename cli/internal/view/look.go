package view

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// A look is the styles and signs of our own words. They use only the basic
// colours, which a theme makes legible on its own background, and colour is
// never the only sign of anything.
type look struct {
	color, unicode bool

	plain, strong, faint, badge     cells.Style
	accent, good, bad, warn, alarm  cells.Style
	match, current                  cells.Style
	ok, failed, dot, rule, ellipsis string
	up, down, axis, tick            string
	bars                            string // eight, from low to high
}

func newLook(color, unicode bool) look {
	l := look{
		color: color, unicode: unicode,
		strong: cells.Style{Attrs: cells.Bold}, faint: cells.Style{Attrs: cells.Dim},
		badge: cells.Style{Attrs: cells.Reverse}, bad: cells.Style{Attrs: cells.Bold},
		warn: cells.Style{Attrs: cells.Bold}, alarm: cells.Style{Attrs: cells.Reverse | cells.Bold},
		match:   cells.Style{Attrs: cells.Reverse | cells.Underline},
		current: cells.Style{Attrs: cells.Reverse | cells.Underline | cells.Bold},
		dot:     " | ", rule: "-", ellipsis: "...", up: "^", down: "v", axis: "|", tick: "+", bars: "_.:=+*%#",
	}
	if color {
		l.accent.Fg, l.good.Fg, l.warn.Fg = tcell.ColorTeal, tcell.ColorGreen, tcell.ColorPurple
		l.bad.Fg, l.alarm.Fg = tcell.ColorMaroon, tcell.ColorMaroon
		l.match = cells.Style{Fg: tcell.ColorBlack, Bg: tcell.ColorOlive}
		l.current = cells.Style{Fg: tcell.ColorBlack, Bg: tcell.ColorTeal, Attrs: cells.Underline}
	}
	if unicode {
		l.ok, l.failed, l.dot, l.rule, l.ellipsis = "✓ ", "✗ ", " · ", "─", "…"
		l.up, l.down, l.axis, l.tick, l.bars = "↑", "↓", "│", "┤", "▁▂▃▄▅▆▇█"
	}
	return l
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
func (l look) join(items []item, width int) []cells.Cell {
	dot := cells.Label(l.dot, l.faint)
	for items = slices.Clone(items); ; {
		var row []cells.Cell
		worst := 0
		for i, it := range items {
			if i > 0 {
				row = append(row, dot...)
			}
			if row = append(row, it.cells...); it.rank >= items[worst].rank {
				worst = i
			}
		}
		if len(row) <= width || len(items) <= 1 {
			return l.shorten(row, width)
		}
		items = slices.Delete(items, worst, worst+1)
	}
}

// shorten ends row with an ellipsis if it is longer than width.
func (l look) shorten(row []cells.Cell, width int) []cells.Cell {
	if width = max(width, 0); len(row) <= width {
		return row
	}
	ellipsis := cells.Label(l.ellipsis, l.faint)
	if width <= len(ellipsis) {
		ellipsis = nil
	}
	short := make([]cells.Cell, width-len(ellipsis), width)
	cells.Copy(short, row, 0)
	return append(short, ellipsis...)
}

// alignRight puts text, which fits, at the end of row.
func alignRight(row, text []cells.Cell) { copy(row[len(row)-len(text):], text) }
