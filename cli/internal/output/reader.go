package output

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// WatchReader breaks the console as soon as its stdout is a pipe or socket with
// no reader. Commands write there directly, so we get no SIGPIPE to tell us.
func (c *Console) WatchReader() {
	if file, ok := c.stdout.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
			go c.pollReader(-1, false)
		}
	}
}

// checkReader blames a run's SIGPIPE on our stdout, if that has no reader.
func (c *Console) checkReader() { c.pollReader(0, true) }

func (c *Console) pollReader(timeout int, lost bool) {
	file, ok := c.stdout.(*os.File)
	if !ok {
		return
	}
	// macOS reports nothing, not even a hang-up, unless some event is asked for.
	fds := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLHUP}}
	for {
		if _, err := unix.Poll(fds, timeout); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	if fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
		c.breakOff(syscall.EPIPE, lost)
	}
}
