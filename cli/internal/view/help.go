package view

import (
	"fmt"
	"strings"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/text"
)

const (
	helpKeys   = 13 // columns
	helpColumn = 39
)

// The help is two columns. In each line, a tab follows the keys.
const (
	helpLeft = `Runs
q	quit
space	run now
p	pause, or go on
+ -	longer, shorter interval

History
[ ]	older, newer output
*	only what matches /
Esc	back to live

Screen
d	diff word, line, permanent
w	wrap long lines
t	header and footer
s	save the output as text
?	this help`
	helpRight = `Scroll
j k, wheel	down, up a line
^D u	down, up half a screen
f b	down, up a screen
g	top
G	end, and stay there
left right	sideways, if not wrapped

Find
/	search (a regexp)
n N	next, previous match
Tab S-Tab	next, previous change
Esc	forget the search

Mouse
Shift+drag	select text`
)

// helpText returns the help, side by side if cols has room.
func helpText(cols int, l look) *text.Text {
	left, right := strings.Split(helpLeft, "\n"), strings.Split(helpRight, "\n")
	if cols < 2*helpColumn+2 {
		left, right = append(append(left, ""), right...), nil
	}
	b := text.NewBuilder(0, new(text.Text))
	for i, entry := range left {
		row := helpRow(entry, l)
		if i < len(right) {
			row = append(row, cells.Label(strings.Repeat(" ", helpColumn+2-len(row)), l.plain)...)
			row = append(row, helpRow(right[i], l)...)
		}
		fmt.Fprintln(b, cells.Encode(row))
	}
	return b.Text()
}

func helpRow(entry string, l look) []cells.Cell {
	keys, meaning, ok := strings.Cut(entry, "\t")
	if !ok {
		return cells.Label(entry, l.strong)
	}
	return append(cells.Label(fmt.Sprintf(" %-*s", helpKeys-1, keys), l.accent), cells.Label(meaning, l.plain)...)
}
