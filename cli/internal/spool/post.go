package spool

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"syscall"
	"time"
)

// Everything stands for all jobs where an id is expected.
const Everything = 0

// A Post is the right to be a spool's keeper. It lasts as long as the process.
//
// It is a POSIX lock, which no child inherits and which others can test without
// taking. Closing any descriptor of the file would release it, so the process
// that holds a Post must not call [Spool.HasKeeper], or anything that does.
type Post struct {
	spool      *Spool
	lock, fifo *os.File
}

// A Call asks the keeper to look at a job's record.
type Call struct {
	// Version is the caller's format.
	Version int
	// ID is the job's, or [Everything].
	ID   int
	bell string
}

// TakePost returns the post, or nil once a keeper that has it has promised to
// look at every job. It waits for one or the other while keepWaiting says so.
func (s *Spool) TakePost(keepWaiting func() bool) (*Post, error) {
	for {
		post, err := s.tryPost()
		if err != nil {
			return nil, fmt.Errorf("cannot keep the jobs in %q: %w", s.path, cause(err))
		}
		if post != nil || s.ask(Everything) || !keepWaiting() {
			return post, nil
		}
		time.Sleep(glance)
	}
}

func (s *Spool) tryPost() (*Post, error) {
	lock, err := s.create(keeperLock, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	if err := syscall.FcntlFlock(lock.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		lock.Close()
		if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
			return nil, nil
		}
		return nil, err
	}
	fifo, err := s.openFIFO(keeperFIFO)
	if err != nil {
		lock.Close()
		return nil, err
	}
	s.sendAll(".", "")
	return &Post{s, lock, fifo}, nil
}

// Close gives up the post.
func (p *Post) Close() {
	p.fifo.Close()
	p.lock.Close()
}

// Calls yields each call as it comes, until the post is closed.
func (p *Post) Calls() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for lines := bufio.NewScanner(p.fifo); lines.Scan(); {
			var c Call
			if n, _ := fmt.Sscan(lines.Text(), &c.Version, &c.ID, &c.bell); n >= 2 && !yield(c) {
				return
			}
		}
	}
}

// Answer promises the caller that the keeper will look at the job before it
// exits. A caller that gets no answer starts a keeper to take over.
func (p *Post) Answer(c Call) {
	if strings.HasPrefix(c.bell, "./"+bellPrefix) {
		_ = p.spool.send(c.bell, "\n") // it may have given up
	}
}

// HasKeeper reports whether a process holds the post.
func (s *Spool) HasKeeper() bool {
	lock, err := s.root.Open(keeperLock)
	if err != nil {
		return false
	}
	defer lock.Close()
	probe := syscall.Flock_t{Type: syscall.F_RDLCK}
	return syscall.FcntlFlock(lock.Fd(), syscall.F_GETLK, &probe) == nil && probe.Type != syscall.F_UNLCK
}

// keeperGone returns a channel that is closed when no process holds the post.
func (s *Spool) keeperGone() <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		if lock, err := s.root.Open(keeperLock); err == nil {
			defer lock.Close()
			_ = uninterrupted(func() error {
				return syscall.FcntlFlock(lock.Fd(), syscall.F_SETLKW, &syscall.Flock_t{Type: syscall.F_RDLCK})
			})
		}
	}()
	return gone
}

const (
	// patience is how long a caller waits for an answer.
	patience = time.Second
	// glance is how often it looks meanwhile whether the keeper is still there.
	glance = 10 * time.Millisecond
)

// tell calls the keeper, if there is one, and wants no answer.
func (s *Spool) tell(id int) bool { return s.call(id, "") }

func (s *Spool) call(id int, bell string) bool {
	return s.send(keeperFIFO, fmt.Sprintf("%d %d %s\n", Version, id, bell)) == nil
}

// ask calls the keeper, and reports whether it answered. That the call was sent
// proves nothing: the keeper may be on its way out, or just killed.
func (s *Spool) ask(id int) bool {
	if !s.HasKeeper() {
		return false
	}
	b, err := s.newBell(".")
	if err != nil {
		return s.tell(id) // the best that can be done on a full disk
	}
	defer b.close()
	sent := false
	for range patience / glance {
		sent = sent || s.call(id, b.name)
		select {
		case <-b.rung:
			return true
		case <-time.After(glance):
			if !s.HasKeeper() {
				return false
			}
		}
	}
	return false
}
