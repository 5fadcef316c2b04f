// Package text holds the output of runs, so that what two runs have in common
// is stored, searched and compared once.
//
// Output is cut into chunks of whole lines at places that its content chooses.
// An edit therefore changes only the chunk that it falls in, and the other
// chunks are shared with the run before.
package text

import (
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// A chunk is a few lines. Only the last may lack its newline.
type chunk struct {
	data   string
	hash   uint64
	lines  int
	closed bool // its content, not the end of the output or a limit, chose where it ends

	// The rest remembers work done, for the one goroutine that reads.
	styles   *[2]cells.Style // a style at the start, and the one it leads to at the end
	searched *regexp.Regexp
	found    bool
}

// A Text is the output of a run, or the start of it. Its contents never change.
// The zero value is empty. Only one goroutine at a time may call StyleAt, Find
// or Matches, on any Text.
type Text struct {
	Cut    bool // the beginning was dropped, to stay within a limit
	chunks []*chunk
	ends   []int // for each chunk, the number of lines up to its end
}

func newText(chunks []*chunk, cut bool) *Text {
	t := &Text{Cut: cut, chunks: chunks, ends: make([]int, len(chunks))}
	lines := 0
	for i, c := range chunks {
		lines += c.lines
		t.ends[i] = lines
	}
	return t
}

// Len returns the number of lines.
func (t *Text) Len() int { return t.start(len(t.chunks)) }

// start returns the number of the first line of chunk i.
func (t *Text) start(i int) int {
	if i == 0 {
		return 0
	}
	return t.ends[i-1]
}

// locate returns the index of the chunk that has line n, and the line's offset in it.
func (t *Text) locate(n int) (i, offset int) {
	if i = sort.SearchInts(t.ends, n+1); i < len(t.chunks) {
		for range n - t.start(i) {
			offset += strings.IndexByte(t.chunks[i].data[offset:], '\n') + 1
		}
	}
	return i, offset
}

// Lines yields the lines numbered from up to to, as the command wrote them but
// without newlines. The first line is number 0.
func (t *Text) Lines(from, to int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		n := from
		for i, offset := t.locate(n); i < len(t.chunks); i, offset = i+1, 0 {
			for line := range strings.Lines(t.chunks[i].data[offset:]) {
				if n >= to || !yield(n, strings.TrimSuffix(line, "\n")) {
					return
				}
				n++
			}
		}
	}
}

// Line returns line n, or "" if there is none.
func (t *Text) Line(n int) string {
	for _, line := range t.Lines(n, n+1) {
		return line
	}
	return ""
}

// Plain yields what a terminal would show, without styles, a line at a time with its newline.
func (t *Text) Plain(yield func(string) bool) {
	for i, c := range t.chunks {
		for line := range strings.Lines(c.data) {
			line, ended := strings.CutSuffix(line, "\n")
			if line = cells.Plain(line); ended || i == len(t.chunks)-1 {
				line += "\n"
			}
			if !yield(line) {
				return
			}
		}
	}
}

// StyleAt returns the style that earlier lines leave in force for line n.
func (t *Text) StyleAt(n int) (style cells.Style) {
	i, offset := t.locate(n)
	for _, c := range t.chunks[:i] {
		if c.styles == nil || c.styles[0] != style {
			c.styles = &[2]cells.Style{style, style.After(c.data)}
		}
		style = c.styles[1]
	}
	if offset > 0 {
		style = style.After(t.chunks[i].data[:offset])
	}
	return style
}

// Equal reports whether t and u have the same bytes.
func (t *Text) Equal(u *Text) bool {
	return slices.EqualFunc(t.chunks, u.chunks, func(a, b *chunk) bool { return a == b || a.data == b.data })
}

// A Block is a stretch of lines. Blocks with the same hash have the same bytes.
type Block struct {
	Hash         uint64
	Start, Lines int
}

// Blocks divides the text in a way that a small edit hardly alters.
func (t *Text) Blocks() []Block {
	blocks := make([]Block, len(t.chunks))
	for i, c := range t.chunks {
		blocks[i] = Block{c.hash, t.start(i), c.lines}
	}
	return blocks
}

// Find returns the first line from n on, or with a step of -1 the last up to
// n, in whose visible text re matches.
func (t *Text) Find(re *regexp.Regexp, n, step int) (int, bool) {
	if n < 0 || n >= t.Len() {
		return 0, false
	}
	for i, _ := t.locate(n); i >= 0 && i < len(t.chunks); i += step {
		if !t.chunks[i].matches(re) {
			continue
		}
		from, to, last := max(n, t.start(i)), t.ends[i], -1
		if step < 0 {
			from, to = t.start(i), min(n+1, t.ends[i])
		}
		for at, line := range t.Lines(from, to) {
			if (step < 0 || last < 0) && re.MatchString(cells.Plain(line)) {
				last = at
			}
		}
		if last >= 0 {
			return last, true
		}
	}
	return 0, false
}

func (c *chunk) matches(re *regexp.Regexp) bool {
	if c.searched != re {
		c.searched, c.found = re, false
		for line := range strings.Lines(c.data) {
			if c.found = re.MatchString(cells.Plain(strings.TrimSuffix(line, "\n"))); c.found {
				break
			}
		}
	}
	return c.found
}
