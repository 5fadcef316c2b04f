package proc

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Stream carries bytes between us and one descriptor of a process. It ends
// with the process, not when the last of its descendants lets go.
type Stream struct {
	theirs *os.File
	end    context.CancelFunc
	done   chan struct{}
}

// Theirs returns the descriptor to give to the process.
func (s *Stream) Theirs() uintptr { return s.theirs.Fd() }

// Close finishes the stream once the process has ended. Everything that the
// process wrote is delivered first, however slow the destination is.
func (s *Stream) Close() {
	s.end()
	<-s.done
	s.theirs.Close()
}

// newStream has carry move the bytes, until its context says that the process
// has ended.
func newStream(theirs *os.File, carry func(ended context.Context)) *Stream {
	ended, end := context.WithCancel(context.Background())
	s := &Stream{theirs: theirs, end: end, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		carry(ended)
	}()
	return s
}

// failOnce makes all waiting on file fail once ctx is done, until stop is called.
func failOnce(ctx context.Context, file *os.File) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = file.SetDeadline(time.Unix(0, 1)) })
}

// Feed returns a stream from which the process reads data.
func Feed(data io.Reader) (*Stream, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return newStream(r, func(ended context.Context) {
		defer w.Close()
		defer failOnce(ended, w)()
		_, _ = io.Copy(w, data) // the process need not read it all
	}), nil
}

// Capture returns a stream that copies the process's writes to dst, through a
// pipe. It goes on reading after an error from dst.
func Capture(dst io.Writer) (*Stream, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return newStream(w, (&pump{from: r, to: dst}).run), nil
}

// CaptureTerminal is Capture through a pseudo-terminal of the given size, which
// translates nothing.
func CaptureTerminal(dst io.Writer, cols, rows int) (*Stream, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer master.Close()
	polled, err := preparePTY(master, slave, cols, rows)
	if err != nil {
		slave.Close()
		return nil, err
	}
	return newStream(slave, (&pump{from: polled, to: dst}).run), nil
}

// preparePTY sets the slave up, and returns a copy of master that takes
// deadlines.
func preparePTY(master, slave *os.File, cols, rows int) (*os.File, error) {
	modes, err := unix.IoctlGetTermios(int(slave.Fd()), getModes)
	if err != nil {
		return nil, err
	}
	modes.Oflag &^= unix.OPOST
	// Nobody types here: a program that reads its terminal gets an end of file.
	modes.Lflag &^= unix.ICANON
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 0, 0
	if err := unix.IoctlSetTermios(int(slave.Fd()), setModes, modes); err != nil {
		return nil, err
	}
	if err := pty.Setsize(slave, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}); err != nil {
		return nil, err
	}
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), master.Name()), nil
}
