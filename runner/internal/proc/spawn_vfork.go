//go:build linux && (amd64 || arm64) && !portable

package proc

import (
	"encoding/binary"
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/every/every/runner/internal/proc/internal/startlimit"
)

// This file stands in for syscall.ForkExec, whose child cannot be made to
//   - set its limits and niceness,
//   - arm a deathSignal before its program can fork, or
//   - discard a Ctrl-Z that was meant for us. That would stop the child before
//     exec, and with it our thread and the next garbage collection.

// spawn forks and executes s.Path. It needs forkMu.
func (p *Process) spawn(s *Spec, ttyFD int) error {
	c, err := newChild(s)
	if err != nil {
		return err
	}
	c.group, c.ttyFD, c.termOnDeath = int32(p.group), ttyFD, p.termOnDeath
	if ttyFD != noTTY {
		defer guardForks()() // a Ctrl-Z after the handover is the child's own
	}
	p.pid, err = c.start()
	return err
}

func newChild(s *Spec) (*child, error) {
	path, pathErr := syscall.BytePtrFromString(s.Path)
	args, argsErr := syscall.SlicePtrFromStrings(s.Args)
	env, envErr := syscall.SlicePtrFromStrings(s.Env)
	dir, dirErr := syscall.BytePtrFromString(s.Dir)
	if errors.Join(pathErr, argsErr, envErr, dirErr) != nil {
		return nil, syscall.EINVAL // a string holds a NUL
	}
	c := &child{
		path: path, args: &args[0], env: &env[0], dir: dir,
		files: s.Files, umask: s.Umask, nice: s.Nice,
		newSession: s.Terminal == Never, parent: os.Getpid(),
	}
	if soft := inheritedOpenFiles(); soft != maxOpenFiles() {
		c.addLimit(Limit{unix.RLIMIT_NOFILE, soft})
	}
	for _, limit := range changedLimits(s.Limits) {
		c.addLimit(limit)
	}
	return c, nil
}

func (c *child) addLimit(limit Limit) {
	c.limits = append(c.limits, childLimit{limit.Resource, rlimit{limit.Soft, getLimit(limit.Resource).hard}})
}

// inheritedOpenFiles returns the soft limit from before the Go runtime raised it
// to one less than the hard limit, unless it has been changed since.
func inheritedOpenFiles() uint64 {
	limit := getLimit(unix.RLIMIT_NOFILE)
	if limit.soft == limit.hard-1 && startlimit.OpenFiles != 0 {
		return min(startlimit.OpenFiles, limit.soft)
	}
	return limit.soft
}

// start returns once the child has executed its program, or has failed to.
func (c *child) start() (pid int, err error) {
	// Under an emulator such as qemu-user, vfork is a plain fork. So the child
	// reports through a pipe, until one has shown that it shares our memory.
	report := [2]int{-1, -1}
	usePipe := !vforkSharesMemory
	if usePipe {
		if err := unix.Pipe2(report[:], unix.O_CLOEXEC); err != nil {
			return 0, err
		}
		defer unix.Close(report[0])
	}
	c.reportFD = report[1]

	syscall.ForkLock.Lock()
	pid = c.fork()
	syscall.ForkLock.Unlock()

	if usePipe {
		unix.Close(report[1])
		if errno := readErrno(report[0]); errno != 0 {
			c.errno = errno
		}
	}
	if pid < 0 {
		return 0, syscall.Errno(-pid)
	}
	if c.errno != 0 {
		_, _ = syscall.Wait4(pid, nil, 0, nil)
		return 0, c.errno
	}
	return pid, nil
}

// readErrno returns 0 if the pipe is closed with nothing written.
func readErrno(fd int) syscall.Errno {
	var buf [unsafe.Sizeof(syscall.Errno(0))]byte
	_, _ = unix.Read(fd, buf[:])
	return syscall.Errno(binary.NativeEndian.Uint64(buf[:]))
}

// forkAndExit starts a child that ends at once. It needs forkMu.
func forkAndExit() (pid int, err error) { return new(child).start() }
