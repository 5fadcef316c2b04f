package ipc

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/spool"
)

const (
	// answerTimeout is how long a caller waits for an answer.
	answerTimeout = time.Second
	// checkInterval is how often it checks meanwhile that the keeper is still there.
	checkInterval = 10 * time.Millisecond
)

// A Keeper is the process that holds the [KeeperLock].
type Keeper struct {
	// PID is 0 if it is in another PID namespace.
	PID     int
	Version int
}

// Older reports whether the keeper is of an older format than ours.
func (k Keeper) Older() bool { return k.Version < spool.Version }

// Find returns the keeper, if there is one.
func Find(dir folder.Folder) (keeper Keeper, ok bool) { return holder(dir, lockFile) }

// HasSuccessor reports whether a keeper is waiting to take over.
func HasSuccessor(dir folder.Folder) bool {
	_, ok := holder(dir, successorFile)
	return ok
}

// holder returns the process that has locked a file, if any has.
func holder(dir folder.Folder, name string) (keeper Keeper, ok bool) {
	lock, err := dir.Open(name, os.O_RDONLY)
	if err != nil {
		return Keeper{}, false
	}
	defer lock.Close()
	probe := syscall.Flock_t{Type: syscall.F_RDLCK}
	if syscall.FcntlFlock(lock.Fd(), syscall.F_GETLK, &probe) != nil || probe.Type == syscall.F_UNLCK {
		return Keeper{}, false
	}
	return Keeper{PID: int(probe.Pid), Version: max(int(probe.Len), 1)}, true
}

// Gone returns a channel that is closed when there is no keeper.
func Gone(dir folder.Folder) <-chan struct{} {
	gone := make(chan struct{})
	lock, err := dir.Open(lockFile, os.O_RDONLY)
	if err != nil {
		close(gone)
		return gone
	}
	go func() {
		defer close(gone)
		defer lock.Close()
		_ = folder.Retry(func() error {
			return syscall.FcntlFlock(lock.Fd(), syscall.F_SETLKW, &syscall.Flock_t{Type: syscall.F_RDLCK})
		})
	}()
	return gone
}

// Tell sends a call that wants no answer, and reports whether it was sent.
func Tell(dir folder.Folder, c Call) bool {
	return dir.Send(callFIFO, fmt.Sprintf("%d %d %s\n", c.Version, c.ID, c.replyTo)) == nil
}

// Ask calls a keeper of our format or a newer one, and returns its answer. That
// the call was sent proves nothing: the keeper may be on its way out, or just killed.
func Ask(dir folder.Folder, id int) (answer []byte, ok bool) {
	current := func() bool {
		keeper, ok := Find(dir)
		return ok && !keeper.Older()
	}
	if !current() {
		return nil, false
	}
	call := Call{Version: spool.Version, ID: id}
	reply, err := NewWakeFIFO(dir)
	if err != nil {
		return nil, Tell(dir, call) // the best that can be done on a full disk
	}
	defer reply.Close()
	call.replyTo = "./" + reply.name
	sent := false
	for range answerTimeout / checkInterval {
		sent = sent || Tell(dir, call)
		select {
		case answer := <-reply.Woken:
			return answer, true
		case <-time.After(checkInterval):
			if !current() {
				return nil, false
			}
		}
	}
	return nil, false
}
