package jobs

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
)

// jsonLines returns the objects as JSON, one a line, that is safe for a terminal.
func jsonLines[T jobObject | runObject](objects []T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for i := range objects {
		_ = encoder.Encode(&objects[i]) // these types always encode
	}
	return escapeControls(text.String())
}

// escapeControls escapes the characters that JSON allows in a string, and that a
// terminal acts on.
func escapeControls(lines string) string {
	isControl := func(r rune) bool { return r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if !strings.ContainsFunc(lines, isControl) {
		return lines
	}
	var text strings.Builder
	for _, r := range lines {
		if isControl(r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}
