package testbed

import (
	"fmt"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// A Screen is a copy of what a terminal showed at one moment.
type Screen struct {
	Lines            []string // one a row, without trailing blanks
	Cells            [][]Cell // by row, then column
	Alternate        bool     // whether this is the alternate screen
	CursorX, CursorY int
	CursorHidden     bool
	Title            string
	Bells            int // how many have rung so far
}

// A Cell is one column of one row.
type Cell struct {
	Text string // "" in the second column of a wide character
	Style
}

// A Style is how a cell looks. The zero value is plain.
type Style struct {
	// A colour is "" for the default, a palette index such as "1" or "208", or "#rrggbb".
	Fg, Bg                                               string
	Bold, Dim, Italic, Underline, Blink, Reverse, Strike bool
	Link                                                 string
}

// Screen returns what the terminal shows now.
func (term *Terminal) Screen() Screen {
	term.mu.Lock()
	defer term.mu.Unlock()
	e := term.emulator
	s := Screen{
		Alternate: e.IsAltScreen(), CursorHidden: e.CursorHidden(),
		CursorX: e.CursorPosition().X, CursorY: e.CursorPosition().Y,
		Title: term.title, Bells: term.bells,
	}
	for y := range e.Height() {
		var line strings.Builder
		row := make([]Cell, e.Width())
		for x := range row {
			row[x] = convert(e.CellAt(x, y))
			line.WriteString(row[x].Text)
		}
		s.Cells = append(s.Cells, row)
		s.Lines = append(s.Lines, strings.TrimRight(line.String(), " "))
	}
	return s
}

// Scrollback returns the lines that have left the top of the main screen,
// oldest first.
func (term *Terminal) Scrollback() []string {
	term.mu.Lock()
	defer term.mu.Unlock()
	var lines []string
	if back := term.emulator.Scrollback(); back != nil {
		for _, line := range back.Lines() {
			lines = append(lines, strings.TrimRight(line.String(), " "))
		}
	}
	return lines
}

// String returns the rows, one a line, without the blank ones at the end.
func (s Screen) String() string {
	return strings.TrimRight(strings.Join(s.Lines, "\n"), "\n")
}

// Contains reports whether the screen shows all of texts. A text may span rows
// if it has newlines.
func (s Screen) Contains(texts ...string) bool {
	all := strings.Join(s.Lines, "\n")
	for _, text := range texts {
		if !strings.Contains(all, text) {
			return false
		}
	}
	return true
}

// Find returns the cell at which text first appears within a row.
func (s Screen) Find(text string) (x, y int, ok bool) {
	for y, line := range s.Lines {
		if offset := strings.Index(line, text); offset >= 0 {
			for x, cell := range s.Cells[y] {
				if offset -= len(cell.Text); offset < 0 {
					return x, y, true
				}
			}
		}
	}
	return 0, 0, false
}

// StyleOf returns the style of the first cell of text, or the zero Style if
// the screen does not show it.
func (s Screen) StyleOf(text string) Style {
	if x, y, ok := s.Find(text); ok {
		return s.Cells[y][x].Style
	}
	return Style{}
}

func convert(c *uv.Cell) Cell {
	if c == nil {
		return Cell{Text: " "}
	}
	has := func(attr uint8) bool { return c.Style.Attrs&attr != 0 }
	return Cell{c.Content, Style{
		Fg: colorName(c.Style.Fg), Bg: colorName(c.Style.Bg),
		Bold: has(uv.AttrBold), Dim: has(uv.AttrFaint), Italic: has(uv.AttrItalic),
		Blink: has(uv.AttrBlink), Reverse: has(uv.AttrReverse), Strike: has(uv.AttrStrikethrough),
		Underline: c.Style.Underline != uv.UnderlineNone,
		Link:      c.Link.URL,
	}}
}

func colorName(c color.Color) string {
	switch c := c.(type) {
	case nil:
		return ""
	case ansi.BasicColor:
		return fmt.Sprint(uint8(c))
	case ansi.IndexedColor:
		return fmt.Sprint(uint8(c))
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
