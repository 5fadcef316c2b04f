package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A pump copies a process's output from a non-blocking descriptor.
type pump struct {
	from *os.File
	to   io.Writer
	buf  *[bufferSize]byte
	// noBatching is set once batching has proved useless or would slow the writer.
	noBatching bool
}

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

const (
	// bufferSize is also the usual size of a pipe.
	bufferSize = 64 << 10
	// maxBuffered is the most that a pipe or pseudo-terminal can hold. Whatever
	// follows that much after the process's end is a descendant's.
	maxBuffered = 1 << 20
	// stdioSize is the size of stdio's buffer: a read this long is part of a long output.
	stdioSize = 4 << 10
	// batchPause is how long a long output is left to collect in the pipe.
	batchPause = time.Millisecond
)

// run copies until the process has ended, and then what is left in the pipe.
func (p *pump) run(ended context.Context) {
	p.buf = buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(p.buf)
	for p.follow(ended) {
		p.batch(ended)
	}
	control(p.from, func(fd int) { p.drain(fd) })
}

// follow copies output as it arrives. It returns true when a long output
// begins, and false at the process's end.
func (p *pump) follow(ended context.Context) bool {
	defer interruptOn(ended, p.from)()
	for ended.Err() == nil {
		n, err := p.from.Read(p.buf[:])
		if err != nil {
			break
		}
		_, _ = p.to.Write(p.buf[:n])
		if n >= stdioSize && !p.noBatching {
			return true
		}
	}
	return false
}

// batch takes a long output in a few large reads, until it pauses or fills the
// pipe. Go's poller would wake for each write, so meanwhile we hold the pipe by a
// copy of the descriptor that the poller does not know.
func (p *pump) batch(ended context.Context) {
	fd := -1
	control(p.from, func(polled int) {
		if pipeCapacity(polled) >= bufferSize {
			fd, _ = unix.FcntlInt(uintptr(polled), unix.F_DUPFD_CLOEXEC, 0)
		}
	})
	if fd < 0 {
		p.noBatching = true
		return
	}
	p.from.Close()
	for more := true; more; {
		select {
		case <-ended.Done():
		case <-time.After(batchPause):
		}
		n := p.drain(fd)
		p.noBatching = n > bufferSize-stdioSize // the writer was waiting for us
		more = n > 0 && !p.noBatching && ended.Err() == nil
	}
	p.from = os.NewFile(uintptr(fd), p.from.Name())
}

// drain copies what is waiting, up to about maxBuffered, and returns how much.
func (p *pump) drain(fd int) (total int) {
	for total < maxBuffered {
		n, _ := syscall.Read(fd, p.buf[:])
		if n <= 0 {
			break
		}
		_, _ = p.to.Write(p.buf[:n])
		total += n
	}
	return total
}

// control gives f the file's descriptor. Fd might make it blocking.
func control(file *os.File, f func(fd int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { f(int(fd)) })
	}
}

// A BlockingWriter writes to a file as if it were in blocking mode. Any process
// that shares the file can take it out of that mode at any time.
type BlockingWriter struct{ File *os.File }

func (w BlockingWriter) Write(p []byte) (total int, err error) {
	for {
		n, err := w.File.Write(p[total:])
		total += n
		if !errors.Is(err, syscall.EAGAIN) {
			return total, err
		}
		control(w.File, func(fd int) {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
		})
	}
}
