package cells

import "bytes"

// A BellScanner finds the BEL characters in a stream that would ring a
// terminal's bell, as opposed to those that end a control string such as a
// title. The zero value is ready to use.
type BellScanner struct {
	afterEscape, inString bool
}

// Scan takes the next bytes of the stream, and reports whether they ring the bell.
func (s *BellScanner) Scan(p []byte) (rings bool) {
	if bytes.IndexByte(p, bel) < 0 {
		p = p[max(bytes.LastIndexByte(p, '\n'), 0):] // a newline resets the state
	}
	for _, c := range p {
		switch {
		case c == bel:
			rings = rings || !s.inString
			s.inString = false
		case c == '\n':
			s.inString = false
		case s.afterEscape:
			s.inString = c == ']' || startsOtherString(c)
		}
		s.afterEscape = c == esc
	}
	return rings
}
