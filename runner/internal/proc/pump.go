package proc

import (
	"context"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A pump copies a process's output from a non-blocking descriptor, which it owns.
type pump struct {
	from *os.File
	to   io.Writer
	buf  *[64 << 10]byte
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

const (
	// pipeSize is the most that a pipe or pseudo-terminal holds. Whatever follows
	// that much after the process's end is a descendant's.
	pipeSize = 1 << 20
	// bulk is the size of stdio's buffer: a read this long is part of a long output.
	bulk = 4 << 10
	// gatherPause is how long a long output is left to pile up.
	gatherPause = 4 * time.Millisecond
)

func (p *pump) run(ended context.Context) {
	p.buf = buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(p.buf)
	for fd := p.follow(ended); fd >= 0; fd = p.follow(ended) {
		p.gather(ended, fd)
	}
	p.control(func(fd int) { p.drain(fd) })
	p.from.Close()
}

// follow copies output as it arrives, and returns -1 at the process's end. If a
// long output begins and the pipe can be made to hold it, it returns a copy of
// the descriptor.
func (p *pump) follow(ended context.Context) (copied int) {
	defer failOnce(ended, p.from)()
	for copied = -1; copied < 0 && ended.Err() == nil; {
		n, err := p.from.Read(p.buf[:])
		if err != nil {
			break
		}
		_, _ = p.to.Write(p.buf[:n])
		if n >= bulk {
			p.control(func(fd int) {
				if growPipe(fd, pipeSize) {
					copied, _ = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
				}
			})
		}
	}
	return copied
}

// gather takes a long output in a few large reads, until it pauses. The pipe
// leaves Go's poller meanwhile, which would wake for each of the writes.
func (p *pump) gather(ended context.Context, fd int) {
	p.from.Close()
	for n := bulk; n > 0 && ended.Err() == nil; n = p.drain(fd) {
		if n < pipeSize { // otherwise the writer is waiting for us
			select {
			case <-ended.Done():
			case <-time.After(gatherPause):
			}
		}
	}
	p.from = os.NewFile(uintptr(fd), p.from.Name())
}

// drain copies what is waiting, up to about pipeSize, and returns how much.
func (p *pump) drain(fd int) (total int) {
	for total < pipeSize {
		n, _ := syscall.Read(fd, p.buf[:])
		if n <= 0 {
			break
		}
		_, _ = p.to.Write(p.buf[:n])
		total += n
	}
	return total
}

// control gives f the descriptor. Fd might make it blocking.
func (p *pump) control(f func(fd int)) {
	if raw, err := p.from.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { f(int(fd)) })
	}
}
