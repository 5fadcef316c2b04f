package jobs

import (
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"

	"github.com/every/every/cli/internal/output"
)

const (
	// columnGap is the number of blanks between two columns.
	columnGap = 2
	// usualLineLength is how many bytes to set aside for a line, at most.
	usualLineLength = 160
)

// A cell is one entry of a table.
type cell struct {
	text  string          // safe for a terminal
	color color.Attribute // zero for none
}

// A column is a heading, and a cell for each row.
type column struct {
	heading string
	cells   []cell
	width   int // a wider cell is cut
}

// newColumn returns a column with no cells, and room for the given number.
func newColumn(heading string, rows int) *column {
	return &column{heading: heading, cells: make([]cell, 0, rows), width: len(heading)}
}

func (c *column) add(text string, tint color.Attribute) {
	c.cells = append(c.cells, cell{text, tint})
	c.width = max(c.width, textWidth(text))
}

// A table is columns that have the same number of cells.
type table []*column

func (t table) width() int {
	total := columnGap * (len(t) - 1)
	for _, c := range t {
		total += c.width
	}
	return total
}

// format returns the lines of the table, each after the indent.
func (t table) format(indent string, colors bool) string {
	var text strings.Builder
	text.Grow(min(t.width(), usualLineLength) * len(t[0].cells))
	for row := -1; row < len(t[0].cells); row++ {
		text.WriteString(indent)
		blanks := 0 // owed to the next cell that has text, so that no line ends in any
		for _, c := range t {
			entry := cell{text: c.heading}
			if row >= 0 {
				entry = c.cells[row]
			}
			shown := truncate(entry.text, c.width)
			if shown != "" {
				text.WriteString(strings.Repeat(" ", blanks))
				text.WriteString(paint(shown, entry.color, colors))
				blanks = 0
			}
			blanks += c.width - textWidth(shown) + columnGap
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func paint(text string, tint color.Attribute, colors bool) string {
	if !colors || tint == 0 {
		return text
	}
	style := color.New(tint)
	style.EnableColor()
	return style.Sprint(text)
}

// textWidth returns how many columns of a terminal text takes.
func textWidth(text string) int {
	if isPlainASCII(text) {
		return len(text)
	}
	return runewidth.StringWidth(text)
}

// isPlainASCII reports whether each byte of text is one printable character. Most
// text is, and needs none of the costly Unicode tables.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func truncate(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return runewidth.Truncate(text, width, "...")
}

// clip returns a user's text made safe for a terminal, and at most width columns wide.
func clip(text string, width int) string {
	const mostBytesInAColumn = 16
	text = text[:min(len(text), mostBytesInAColumn*width)]
	if !isPlainASCII(text) {
		text = output.Sanitize(text)
	}
	return truncate(text, width)
}
