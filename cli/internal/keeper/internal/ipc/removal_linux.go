//go:build !portable

package ipc

import (
	"os"

	"golang.org/x/sys/unix"
)

// Removed returns a channel that is closed if the lock file is deleted,
// as it is with the state folder. Nobody can reach the keeper after that.
func (l *KeeperLock) Removed() <-chan struct{} {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	events := os.NewFile(uintptr(fd), "inotify")
	if _, err := unix.InotifyAddWatch(fd, l.dir.Path(lockFile), unix.IN_ATTRIB); err != nil {
		events.Close()
		return nil
	}
	removed := make(chan struct{})
	lock := int(l.lock.Fd())
	go func() {
		defer events.Close()
		buf := make([]byte, 256)
		for {
			var stat unix.Stat_t
			if unix.Fstat(lock, &stat) == nil && stat.Nlink == 0 {
				close(removed)
				return
			}
			if _, err := events.Read(buf); err != nil {
				return
			}
		}
	}()
	return removed
}
