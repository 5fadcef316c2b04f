package proc

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Stream carries bytes between us and one descriptor of a process. It ends
// with the process, not when the last of its descendants closes the descriptor.
type Stream struct {
	theirs *os.File
	pump   *pump // nil if the stream is the process's input
	end    context.CancelFunc
	done   chan struct{}
}

// openStreams counts the streams that have not been closed.
var openStreams atomic.Int32

// newStream has carry move the bytes, until its context says that the process
// has ended.
func newStream(theirs *os.File, carry func(ended context.Context)) *Stream {
	ended, end := context.WithCancel(context.Background())
	s := &Stream{theirs: theirs, end: end, done: make(chan struct{})}
	openStreams.Add(1)
	go func() {
		defer close(s.done)
		carry(ended)
	}()
	return s
}

func newOutputStream(theirs, ours *os.File, dst io.Writer) *Stream {
	p := &pump{from: ours, to: dst}
	s := newStream(theirs, p.run)
	s.pump = p
	return s
}

// Theirs returns the descriptor to give to the process.
func (s *Stream) Theirs() uintptr { return s.theirs.Fd() }

// Close finishes the stream once the process has ended. Everything that the
// process wrote is delivered first, however slow the destination is.
func (s *Stream) Close() {
	s.finish()
	if s.pump != nil {
		s.pump.from.Close()
	}
}

// Redirect is Close, except that what the process's descendants write from now
// on is copied to dst. That goes on until they have all closed the descriptor,
// or stop is called. stop returns once dst is no longer in use.
func (s *Stream) Redirect(dst io.Writer) (stop func()) {
	s.finish()
	if s.pump == nil {
		return func() {}
	}
	from := s.pump.from
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer from.Close()
		buf := buffers.Get().(*[bufferSize]byte)
		defer buffers.Put(buf)
		for {
			n, err := from.Read(buf[:])
			if err != nil {
				return
			}
			_, _ = dst.Write(buf[:n])
		}
	}()
	return func() {
		from.Close()
		<-done
	}
}

func (s *Stream) finish() {
	s.end()
	<-s.done
	s.theirs.Close()
	openStreams.Add(-1)
}

// interruptOn makes all waiting on file fail once ctx is done, until undo is called.
func interruptOn(ctx context.Context, file *os.File) (undo func()) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = file.SetDeadline(time.Unix(0, 1))
		close(interrupted)
	})
	return func() {
		if !stop() {
			<-interrupted
			_ = file.SetDeadline(time.Time{})
		}
	}
}

func newPipe() (r, w *os.File, err error) {
	r, w, err = os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	control(w, func(fd int) {
		_ = resizePipe(fd, pipeSize())
		err = checkHeadroom(fd)
	})
	if err != nil {
		r.Close()
		w.Close()
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	return r, w, nil
}

// Feed returns a stream from which the process reads data.
func Feed(data io.Reader) (*Stream, error) {
	r, w, err := newPipe()
	if err != nil {
		return nil, err
	}
	return newStream(r, func(ended context.Context) {
		defer w.Close()
		defer interruptOn(ended, w)()
		_, _ = io.Copy(w, data) // the process need not read it all
	}), nil
}

// Capture returns a stream that copies the process's writes to dst, through a
// pipe. It goes on reading after an error from dst.
func Capture(dst io.Writer) (*Stream, error) {
	r, w, err := newPipe()
	if err != nil {
		return nil, err
	}
	return newOutputStream(w, r, dst), nil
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
	return newOutputStream(slave, polled, dst), nil
}

// preparePTY sets the slave up, and returns a copy of master that takes
// deadlines.
func preparePTY(master, slave *os.File, cols, rows int) (*os.File, error) {
	if err := checkHeadroom(int(slave.Fd())); err != nil {
		return nil, err
	}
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
