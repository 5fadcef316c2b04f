package display

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	linkStart = "\x1b]8;"
	linkEnd   = linkStart + ";\x1b\\"
)

// Size returns the size of the terminal on stdout, or 80 by 24 if it has none.
func Size() (cols, rows int) {
	cols, rows, err := term.GetSize(unix.Stdout)
	if err != nil || cols <= 0 || rows <= 0 {
		return 80, 24
	}
	return cols, rows
}

// InBackground reports whether stdout is our controlling terminal, and another
// job has it.
func InBackground() bool {
	group, err := unix.IoctlGetInt(unix.Stdout, unix.TIOCGPGRP)
	ours, _ := unix.Getpgid(0)
	return err == nil && group > 0 && group != ours
}

// openKeyboard returns the input side of the terminal on stdout, or nil if we
// may not read it.
func openKeyboard() *os.File {
	if _, err := unix.IoctlGetInt(unix.Stdout, unix.TIOCGPGRP); err == nil {
		if fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
			return os.NewFile(uintptr(fd), "/dev/tty")
		}
	}
	// su -c and the like leave us the terminal, but not as the controlling one.
	var in, out unix.Stat_t
	if unix.Fstat(unix.Stdin, &in) == nil && unix.Fstat(unix.Stdout, &out) == nil && in.Rdev == out.Rdev && term.IsTerminal(unix.Stdin) {
		if fd, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 0); err == nil {
			return os.NewFile(uintptr(fd), "stdin")
		}
	}
	return nil
}

// A tty is the terminal as tcell sees it.
type tty struct {
	keyboard *os.File // nil if keys cannot be read
	keys     int      // its descriptor
	drained  *os.File // readable once drain is closed
	drain    *os.File
	restore  func()      // puts the modes back, the first time it is called
	fail     func(error) // is called when a write fails
	size     tcell.WindowSize
	written  atomic.Int64
}

func openTTY(fail func(error)) (*tty, error) {
	t := &tty{restore: func() {}, fail: fail}
	t.size.Width, t.size.Height = Size()
	var err error
	t.drained, t.drain, err = os.Pipe()
	if err != nil {
		return nil, err
	}
	t.keyboard = openKeyboard()
	if t.keyboard == nil {
		return t, nil
	}
	t.keys = int(t.keyboard.Fd())
	saved, err := term.MakeRaw(t.keys)
	if err != nil {
		t.Close()
		return nil, err
	}
	t.restore = sync.OnceFunc(func() {
		if !InBackground() {
			_ = term.Restore(t.keys, saved) // fails only if the terminal has gone
		}
	})
	return t, nil
}

// Read waits with select, as macOS can neither poll nor kqueue /dev/tty.
func (t *tty) Read(p []byte) (int, error) {
	drained := int(t.drained.Fd())
	for {
		var ready unix.FdSet
		ready.Set(drained)
		if t.keyboard != nil {
			ready.Set(t.keys)
		}
		n := 0
		_, err := unix.Select(max(drained, t.keys)+1, &ready, nil, nil, nil)
		if err == nil && !ready.IsSet(drained) {
			n, err = unix.Read(t.keys, p)
		}
		switch {
		case errors.Is(err, unix.EINTR) || errors.Is(err, unix.EAGAIN):
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// Write sends p in pieces, so that a slow terminal can be told from a stuck one.
func (t *tty) Write(p []byte) (int, error) {
	const piece = 4096
	rest := p
	if i := bytes.LastIndex(p, []byte(linkStart)); i >= 0 && !bytes.HasPrefix(p[i:], []byte(linkEnd)) {
		// tcell leaves a link open if it is the last thing drawn.
		rest = append(p[:len(p):len(p)], linkEnd...)
	}
	for len(rest) > 0 {
		n, err := os.Stdout.Write(rest[:min(len(rest), piece)])
		if err != nil {
			t.fail(err)
			return 0, err
		}
		t.written.Add(int64(n))
		rest = rest[n:]
	}
	return len(p), nil
}

func (t *tty) Start() error                          { return nil }
func (t *tty) Drain() error                          { return t.drain.Close() }
func (t *tty) Stop() error                           { t.restore(); return nil }
func (t *tty) NotifyResize(func())                   {}
func (t *tty) WindowSize() (tcell.WindowSize, error) { return t.size, nil }

func (t *tty) Close() error {
	t.restore()
	t.drain.Close()
	t.drained.Close()
	if t.keyboard != nil {
		t.keyboard.Close()
	}
	return nil
}
