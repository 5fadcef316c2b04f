package output

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A stream is one place that many write to, without mixing within a line.
type stream struct {
	w io.Writer
	// failed, if set, is told when output has been lost.
	failed func(error)

	mu       sync.Mutex    // guards the rest, and is held during a write
	open     *lines        // whose line is unfinished, if anybody's
	progress *progressLine // nil unless it may share the terminal
	piped    bool          // it does so only through a reader such as tee
}

// Write passes output through as it is.
func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(nil, p)
	return len(p), nil
}

// put writes output for owner, which is nil if p is whole lines. It needs mu.
func (s *stream) put(owner *lines, p []byte) {
	if err := s.send(owner, p); err != nil && s.failed != nil {
		s.failed(err)
	}
}

// messages is a stream as a writer of what is not a run's output. Losing that is
// no failure.
type messages struct{ to *stream }

func (m messages) Write(p []byte) (int, error) {
	m.to.mu.Lock()
	defer m.to.mu.Unlock()
	_ = m.to.send(nil, p)
	return len(p), nil
}

// send first ends another owner's unfinished line. It needs mu.
func (s *stream) send(owner *lines, p []byte) (err error) {
	if len(p) == 0 {
		return nil
	}
	if s.open != nil && s.open != owner {
		p = append([]byte("\n"), p...)
	}
	s.open = owner
	if p[len(p)-1] == '\n' {
		s.open = nil
	}
	switch {
	case s.progress == nil:
		return writeAll(s.w, p)
	case s.piped:
		s.progress.makeRoom(p)
		return writeAll(s.w, p)
	}
	s.progress.writeAbove(p, func() { err = writeAll(s.w, p) })
	return err
}

// writeAll waits for room if w is a file that another process has made non-blocking.
func writeAll(w io.Writer, p []byte) error {
	for {
		n, err := w.Write(p)
		file, isFile := w.(*os.File)
		if !isFile || !errors.Is(err, syscall.EAGAIN) {
			return err
		}
		p = p[n:]
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}, -1) // the next write says what is wrong
	}
}
