package proc

import (
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Stream carries bytes between us and one descriptor of a process. It ends
// with the process, not when the last of its descendants lets go.
type Stream struct {
	ours, theirs *os.File
	done         chan struct{}
}

// Theirs returns the descriptor to give to the process.
func (s *Stream) Theirs() uintptr { return s.theirs.Fd() }

// Close finishes the stream once the process has ended. Everything that the
// process wrote is delivered first, however slow the destination is.
func (s *Stream) Close() {
	_ = s.ours.SetDeadline(time.Unix(0, 1))
	<-s.done
	s.ours.Close()
	s.theirs.Close()
}

// Feed returns a stream from which the process reads data.
func Feed(data io.Reader) (*Stream, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &Stream{ours: w, theirs: r, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		_, _ = io.Copy(w, data) // the process need not read it all
		w.Close()
	}()
	return s, nil
}

// Capture returns a stream that copies the process's writes to dst, through a
// pipe. It goes on reading after an error from dst.
func Capture(dst io.Writer) (*Stream, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return capture(r, w, dst), nil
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
	return capture(polled, slave, dst), nil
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

// drainLimit is the most that a pipe or pseudo-terminal can hold. Whatever
// follows that much after the process's end is a descendant's.
const drainLimit = 1 << 20

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func capture(ours, theirs *os.File, dst io.Writer) *Stream {
	s := &Stream{ours: ours, theirs: theirs, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		buf := buffers.Get().(*[64 << 10]byte)
		defer buffers.Put(buf)
		for {
			n, err := ours.Read(buf[:])
			if err != nil {
				break
			}
			_, _ = dst.Write(buf[:n])
		}
		raw, err := ours.SyscallConn()
		if err != nil {
			return
		}
		_ = raw.Control(func(fd uintptr) {
			for left := drainLimit; left > 0; {
				n, _ := syscall.Read(int(fd), buf[:])
				if n <= 0 {
					return
				}
				_, _ = dst.Write(buf[:n])
				left -= n
			}
		})
	}()
	return s
}
