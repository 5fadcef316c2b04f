package view

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/text"
)

// Sanitize returns output that is to be printed, without the sequences that the
// view would drop: none that is left can set a title or the clipboard.
func Sanitize(output string) string { return cells.Sanitize(output) }

// An output takes what a command writes.
type output struct {
	builder *text.Builder
	unseen  atomic.Bool // there is more than the last snapshot had
	wake    func()      // called when unseen becomes true
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.builder.Write(p)
	if !o.unseen.Swap(true) {
		o.wake()
	}
	return n, err
}

func (o *output) snapshot() *text.Text {
	o.unseen.Store(false)
	return o.builder.Text()
}

// A bellWriter calls ring for each write that would ring a terminal's bell.
type bellWriter struct {
	io.Writer
	ring func()

	mu      sync.Mutex // guards scanner
	scanner cells.BellScanner
}

func (w *bellWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	rings := w.scanner.Scan(p)
	w.mu.Unlock()
	if rings {
		w.ring()
	}
	return w.Writer.Write(p)
}
