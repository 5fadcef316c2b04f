// Package diff finds what changed between two outputs, as a reader would see
// it: styles and overwritten text do not count. Its cost follows the size of
// the change, not of the outputs, and is bounded.
package diff

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/every/every/cli/internal/view/internal/text"
)

// Changes are the lit parts of one text.
type Changes struct {
	Removed       int // lines of the earlier text that have no counterpart
	before, after *text.Text
	ignore        Ignore
	lit           []segment
	words         map[int]marks // by line, for accumulated changes; otherwise worked out on demand
}

func align(before, after *text.Text, ignore Ignore) *aligner {
	a := &aligner{before: before, after: after, ignore: ignore, deadline: time.Now().Add(patience)}
	a.align()
	return a
}

// Compare returns what is new in after.
func Compare(before, after *text.Text, ignore Ignore) *Changes {
	a := align(before, after, ignore)
	lit := slices.DeleteFunc(a.segments, func(s segment) bool { return s.same })
	return &Changes{Removed: a.removed, before: before, after: after, ignore: ignore, lit: lit}
}

// Baseline returns no changes, as a start for [Changes.Accumulate].
func Baseline(t *text.Text, ignore Ignore) *Changes { return &Changes{after: t, ignore: ignore} }

// Text returns the text whose parts are lit.
func (c *Changes) Text() *text.Text { return c.after }

// Accumulate returns what is new in next, together with what was lit in c,
// which came from Baseline or Accumulate. Only the first 250,000 changed lines
// are kept, and lines that there is no time to look into are lit whole.
func (c *Changes) Accumulate(next *text.Text) *Changes {
	a := align(c.after, next, c.ignore)
	sum := &Changes{after: next, ignore: c.ignore, words: make(map[int]marks, len(c.words))}
	deadline := time.Now().Add(patience)
	for _, s := range a.segments {
		if s.same {
			for line := range c.lines(s.from, s.from+s.n) {
				sum.light(line-s.from+s.at, c.words[line])
			}
			continue
		}
		for i := 0; i < s.n && len(sum.words) < maxLines; i++ {
			var lit marks
			earlier, wasLit := c.words[s.from+i]
			if s.from >= 0 && (!wasLit || earlier != nil) && time.Now().Before(deadline) {
				lit = changedWords(c.ignore.visible(c.after.Line(s.from+i)), c.ignore.visible(next.Line(s.at+i)), earlier, deadline)
			}
			sum.light(s.at+i, lit)
		}
	}
	return sum
}

// light adds a line below all that are lit so far.
func (c *Changes) light(line int, words marks) {
	c.words[line] = words
	if i := len(c.lit) - 1; i >= 0 && c.lit[i].at+c.lit[i].n == line {
		c.lit[i].n++
	} else {
		c.lit = append(c.lit, segment{at: line, n: 1, from: -1})
	}
}

// from returns the lit segments that reach line or lie below it.
func (c *Changes) from(line int) []segment {
	return c.lit[sort.Search(len(c.lit), func(i int) bool { return c.lit[i].at+c.lit[i].n > line }):]
}

func (c *Changes) lines(from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, s := range c.from(from) {
			for line := max(s.at, from); line < s.at+s.n; line++ {
				if line >= to || !yield(line) {
					return
				}
			}
		}
	}
}

// Count returns how many of the lines from up to to are lit.
func (c *Changes) Count(from, to int) (n int) {
	for _, s := range c.from(from) {
		if s.at >= to {
			break
		}
		n += min(s.at+s.n, to) - max(s.at, from)
	}
	return n
}

// Find returns the first lit line from n on, or with a step of -1 the last up to n.
func (c *Changes) Find(n, step int) (int, bool) {
	below := c.from(n)
	if len(below) > 0 && (step > 0 || below[0].at <= n) {
		return max(n, below[0].at), true
	}
	if i := len(c.lit) - len(below) - 1; step < 0 && i >= 0 {
		return c.lit[i].at + c.lit[i].n - 1, true
	}
	return 0, false
}

// Words returns the lit parts of a line's visible text, in order.
func (c *Changes) Words(line int) []Span {
	below := c.from(line)
	if len(below) == 0 || below[0].at > line {
		return nil
	}
	visible, lit := c.ignore.visible(c.after.Line(line)), c.words[line]
	if s := below[0]; s.from >= 0 {
		lit = changedWords(c.ignore.visible(c.before.Line(s.from+line-s.at)), visible, nil, time.Now().Add(patience/20))
	}
	return lit.spans(visible)
}

// Same reports whether a and b differ only in ignored text.
func Same(a, b *text.Text, ignore Ignore) bool {
	if a.Equal(b) {
		return true
	}
	if len(ignore) == 0 || a.Len() != b.Len() {
		return false
	}
	rest := func(raw string) string { return strings.ReplaceAll(ignore.visible(raw), ignored, "") }
	next, stop := iter.Pull2(a.Lines(0, a.Len()))
	defer stop()
	for _, y := range b.Lines(0, b.Len()) {
		if _, x, _ := next(); x != y && rest(x) != rest(y) {
			return false
		}
	}
	return true
}
