package client

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

const (
	// handOverTime is how long an older keeper takes to leave, if it is not busy.
	handOverTime = 500 * time.Millisecond
	// pollInterval is the wait between checks, where nothing can wake us.
	pollInterval = 20 * time.Millisecond
	// startAttempts is how many keepers may die at once before that is an error.
	startAttempts = 5
)

var errDied = errors.New("it died at once")

// ensureKeeper returns once a keeper is bound to look at the job, or at
// [ipc.AllJobs]. It starts one if it has to. If there is an older keeper, the new
// one waits to take over from it. The answer is nil unless the keeper is another's.
func (c *Client) ensureKeeper(id int) (answer []byte, err error) {
	dir := c.spool.Folder()
	if answer, ok := ipc.Ask(dir, id); ok {
		return answer, nil
	}
	var pid int
	for range startAttempts {
		pid, err = c.startKeeper()
		if !errors.Is(err, errDied) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the keeper: %w", err)
	}
	if keeper, ok := ipc.Find(dir); ok && keeper.PID != pid {
		answer, _ = ipc.Ask(dir, id)
	}
	return answer, nil
}

// tellKeeper asks the keeper, if there is one, to look at a job. It speaks that
// keeper's format, so as not to make it leave with nobody to take over.
func (c *Client) tellKeeper(id int) {
	if keeper, ok := ipc.Find(c.spool.Folder()); ok {
		ipc.Tell(c.spool.Folder(), ipc.Call{Version: min(keeper.Version, spool.Version), ID: id})
	}
}

func (c *Client) hasOlderKeeper() bool {
	keeper, ok := ipc.Find(c.spool.Folder())
	return ok && keeper.Older()
}

// warnOfHandOver says that something has to wait, if an older keeper is busy.
// ensureKeeper has been called.
func (c *Client) warnOfHandOver(what string) {
	deadline := time.Now().Add(handOverTime)
	for c.hasOlderKeeper() {
		if time.Now().After(deadline) {
			c.Warn(problem.WithHint(fmt.Errorf("%s waits for the hand-over from an older keeper, which is busy", what),
				"that happens as soon as no run is in progress; every list shows the running jobs"))
			return
		}
		time.Sleep(pollInterval)
	}
}

// keeperGone returns a channel that is closed when there is no keeper. Waiting
// for that takes a thread, so callers share one.
func (c *Client) keeperGone() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.gone:
		c.gone = nil
	default:
	}
	if c.gone == nil {
		c.gone = ipc.Gone(c.spool.Folder())
	}
	return c.gone
}

// startKeeper starts a process that has nothing of ours but the environment, and
// that without TZ, so that its local time is the system's.
func (c *Client) startKeeper() (pid int, err error) {
	program, err := ourProgram()
	if err != nil {
		return 0, err
	}
	dir := c.spool.Folder()
	cmd := &exec.Cmd{
		Path: program, Args: []string{ipc.ProcessName, dir.Path(".")}, Dir: "/",
		Env:         slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TZ=") }),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if log, err := dir.Create(ipc.LogFile, os.O_WRONLY|os.O_APPEND); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	closeInheritedOnExec()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	pid = cmd.Process.Pid
	said, _ := io.ReadAll(stdout)
	go cmd.Wait() //nolint:errcheck // only so that it leaves no zombie, if we outlive it
	switch string(said) {
	case ipc.Ready:
		return pid, nil
	case "":
		return 0, errDied
	}
	return 0, errors.New(strings.TrimSpace(string(said)))
}

// ourProgram returns the path of this binary. Linux cannot tell without /proc,
// and then the name that it was called by has to do.
func ourProgram() (string, error) {
	if program, err := os.Executable(); err == nil {
		return program, nil
	}
	program, err := exec.LookPath(os.Args[0])
	if err != nil {
		return "", err
	}
	return filepath.Abs(program)
}

// closeInheritedOnExec keeps the descriptors that we inherited from our children.
func closeInheritedOnExec() {
	const unlisted = 256 // FreeBSD lists only the first three
	for fd := 3; fd < unlisted; fd++ {
		syscall.CloseOnExec(fd)
	}
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if fd >= unlisted {
			syscall.CloseOnExec(fd)
		}
	}
}
