package cells

import "testing"

func TestSanitize(t *testing.T) {
	for output, want := range map[string]string{
		"a\tb\r\n日本\b\x00":                           "a\tb\r\n日本\b\x00",
		"\x1b[1;31mred\x1b[m\x1b[K":                  "\x1b[1;31mred\x1b[m\x1b[K",
		"a\x1b]0;title\ab\x1b]52;c;eA==\x1b\\c":      "abc",
		"\x1b[2J\x1b[H\x1b[?1049l\x1b[>4;2m\x1bca\a": "a",
		"a\x1b]2;unended\nb\x1b":                     "a\nb",
		"\u009d0;title\u009c\x0ea":                   "0;titlea",
		"\x1b\x1b[2J]0;title\a":                      "]0;title",
	} {
		if got := Sanitize(output); got != want {
			t.Errorf("%q became %q, want %q", output, got, want)
		}
	}
}

func TestBellScanner(t *testing.T) {
	for output, want := range map[string]bool{
		"text": false, "a\ab": true, "\x1b[1m\a": true, "\x1b]0;title\a": false, "\x1b]0;title\a\a": true,
		"\x1b]0;title\x1b\\\a": true, "\x1b]0;unended\n\a": true,
	} {
		var s BellScanner
		rings := false
		for _, c := range []byte(output) {
			rings = s.Scan([]byte{c}) || rings
		}
		if rings != want {
			t.Errorf("%q rings: %t", output, rings)
		}
		for cut := range output {
			var s BellScanner
			first := s.Scan([]byte("\x1b]0;earlier\n" + output[:cut]))
			if second := s.Scan([]byte(output[cut:])); (first || second) != want {
				t.Errorf("%q, cut at %d, rings: %t", output, cut, !want)
			}
		}
	}
}
