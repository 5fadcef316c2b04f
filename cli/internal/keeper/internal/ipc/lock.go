// Package ipc is how the keeper and other processes find, call and wake each
// other: through a lock file and FIFOs in the state folder.
package ipc

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"syscall"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/spool"
)

// Names in the state folder.
const (
	lockFile      = "keeper.lock"
	successorFile = "successor.lock"
	callFIFO      = "keeper.fifo"
	// LogFile takes the keeper's stderr.
	LogFile = "keeper.log"
)

// ProcessName is the name under which this binary is the keeper. Its argument is
// the state folder. It prints [Ready] or else an error, and then closes its stdout.
const ProcessName = "every: keeper"

// Ready says that the jobs will be looked after.
const Ready = "ready\n"

// AllJobs stands for every job where an id is expected.
const AllJobs = 0

// A KeeperLock is the POSIX lock that the keeper holds until it exits. No child
// inherits it, and others can test it without taking it. Its length is the
// keeper's format version, or for version 1 the whole file.
//
// Closing any descriptor of the file would release it, so the process that holds
// it must not call [Find], or anything that does.
type KeeperLock struct {
	dir        folder.Folder
	lock, fifo *os.File
}

// LockKeeper takes the lock, or returns nil if another process has it.
func LockKeeper(dir folder.Folder) (*KeeperLock, error) {
	lock, err := tryLock(dir, lockFile)
	if lock == nil {
		return nil, err
	}
	fifo, err := dir.OpenFIFO(callFIFO)
	if err != nil {
		lock.Close()
		return nil, err
	}
	sendToAll(dir, "")
	return &KeeperLock{dir, lock, fifo}, nil
}

// LockSuccessor makes this the one process that waits for the keeper to leave,
// until the file is closed. It returns nil if there is one already.
func LockSuccessor(dir folder.Folder) (*os.File, error) { return tryLock(dir, successorFile) }

func tryLock(dir folder.Folder, name string) (*os.File, error) {
	file, err := dir.Create(name, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK, Len: spool.Version})
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		return nil, nil
	}
	return nil, err
}

// Close releases the lock.
func (l *KeeperLock) Close() {
	l.fifo.Close()
	l.lock.Close()
}

// A Call asks the keeper to look at a job's record.
type Call struct {
	// Version is the caller's format. A keeper of an older one does not answer, and
	// leaves once it has no run in progress.
	Version int
	// ID is the job's, or [AllJobs].
	ID      int
	replyTo string
}

// Calls yields each call as it comes, until the lock is closed.
func (l *KeeperLock) Calls() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		lines := bufio.NewScanner(l.fifo)
		for lines.Scan() {
			var c Call
			fields, _ := fmt.Sscan(lines.Text(), &c.Version, &c.ID, &c.replyTo)
			if fields >= 2 && !yield(c) {
				return
			}
		}
	}
}

// Answer promises the caller that the keeper will look at the job before it exits,
// and tells it the most that a job can be granted. A caller that gets no answer
// starts a keeper to take over.
func (l *KeeperLock) Answer(c Call, ceiling spool.Limits) {
	if strings.HasPrefix(c.replyTo, "./"+wakePrefix) {
		_ = l.dir.Send(c.replyTo, string(ceiling.Encode())) // it may have given up
	}
}
