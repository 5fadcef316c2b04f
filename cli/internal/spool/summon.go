package spool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// KeeperName is the name under which this binary is the keeper. Its argument
// is the state folder. It prints [KeeperReady] or else an error, and then
// closes its stdout.
const KeeperName = "every: keeper"

// KeeperReady says that the jobs will be looked after.
const KeeperReady = "ready\n"

// Summon returns once a keeper is bound to look at the job, or at [Everything].
// It starts one if it has to.
func (s *Spool) Summon(id int) error {
	if s.ask(id) {
		return nil
	}
	err := s.startKeeper()
	for tries := 1; tries < 5 && errors.Is(err, errDied); tries++ {
		err = s.startKeeper()
	}
	if err != nil {
		return fmt.Errorf("cannot start the keeper: %w", err)
	}
	return nil
}

var errDied = errors.New("it died at once")

// startKeeper starts a process that has nothing of ours but the environment,
// and that without TZ, so that its local time is the system's.
func (s *Spool) startKeeper() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{
		Path: program, Args: []string{KeeperName, s.path}, Dir: "/",
		Env:         slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TZ=") }),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if log, err := s.create(keeperLog, os.O_WRONLY|os.O_APPEND); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	withholdDescriptors()
	if err := cmd.Start(); err != nil {
		return err
	}
	said, _ := io.ReadAll(stdout)
	go cmd.Wait() //nolint:errcheck // only so that it leaves no zombie, if we outlive it
	switch string(said) {
	case KeeperReady:
		return nil
	case "":
		return errDied
	}
	return errors.New(strings.TrimSpace(string(said)))
}

// withholdDescriptors keeps those that we inherited from our children.
func withholdDescriptors() {
	const unlisted = 256 // FreeBSD lists only the first three
	for fd := 3; fd < unlisted; fd++ {
		syscall.CloseOnExec(fd)
	}
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= unlisted {
			syscall.CloseOnExec(fd)
		}
	}
}
