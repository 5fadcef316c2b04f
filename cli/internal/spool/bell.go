package spool

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A bell is a FIFO of one process's own, through which others wake it.
type bell struct {
	spool *Spool
	name  string
	fifo  *os.File
	rung  chan struct{}
}

const bellPrefix = "bell."

// newBell hangs a bell in dir. It gets its name only once it is open, since a
// bell that nobody has open is taken to be a dead process's.
func (s *Spool) newBell(dir string) (*bell, error) {
	token := strconv.FormatUint(rand.Uint64(), 36)
	draft := dir + "/." + token
	fifo, err := s.openFIFO(draft)
	if err != nil {
		return nil, err
	}
	b := &bell{spool: s, name: dir + "/" + bellPrefix + token, fifo: fifo, rung: make(chan struct{}, 1)}
	if err := s.root.Rename(draft, b.name); err != nil {
		fifo.Close()
		return nil, err
	}
	go func() {
		for buf := make([]byte, 512); ; {
			if _, err := fifo.Read(buf); err != nil {
				return
			}
			select {
			case b.rung <- struct{}{}:
			default:
			}
		}
	}()
	return b, nil
}

func (b *bell) close() {
	_ = b.spool.root.Remove(b.name) // or else whoever rings it next will
	b.fifo.Close()
}

// openFIFO makes a FIFO in place of whatever has the name. It is open for
// writing too, so a read waits rather than ends.
func (s *Spool) openFIFO(name string) (*os.File, error) {
	if info, err := s.root.Lstat(name); err != nil || info.Mode().Type() != os.ModeNamedPipe {
		_ = s.root.Remove(name)
		if err := syscall.Mkfifo(filepath.Join(s.path, name), 0o600); err != nil {
			return nil, err
		}
	}
	if err := s.root.Chmod(name, 0o600); err != nil {
		return nil, err
	}
	return s.root.OpenFile(name, os.O_RDWR, 0)
}

// send writes text to a FIFO, and never waits. It fails with ENXIO if nobody
// reads there.
func (s *Spool) send(name, text string) error {
	fifo, err := s.root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer fifo.Close()
	raw, failure := fifo.SyscallConn()
	if failure == nil && text != "" {
		failure = raw.Control(func(fd uintptr) { _, err = syscall.Write(int(fd), []byte(text)) })
	}
	return errors.Join(failure, err)
}

// sendAll sends text to each bell in dir, and removes those of the dead.
func (s *Spool) sendAll(dir, text string) {
	names, _ := s.names(dir)
	for _, name := range names {
		if strings.HasPrefix(name, bellPrefix) && errors.Is(s.send(dir+"/"+name, text), syscall.ENXIO) {
			_ = s.root.Remove(dir + "/" + name)
		}
	}
}

// ringFollowers wakes those who wait for a change to a job's record or log.
func (s *Spool) ringFollowers(id int) { s.sendAll(jobDir(id), "\n") }
