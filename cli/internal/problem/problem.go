// Package problem is an error as a user sees it: one lower-case line, and a
// hint where a fix can be suggested.
package problem

import "errors"

type hinted struct {
	error
	hint string
}

func (h *hinted) Unwrap() error { return h.error }

// WithHint attaches hint to err. The hint survives wrapping with %w.
func WithHint(err error, hint string) error {
	return &hinted{err, hint}
}

// Hint returns the outermost hint in err's chain, or "".
func Hint(err error) string {
	if h, ok := errors.AsType[*hinted](err); ok {
		return h.hint
	}
	return ""
}
