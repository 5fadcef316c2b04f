//go:build linux && (amd64 || arm64) && !portable

package proc

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Between vfork and exec the child runs on our stack and in our memory, with no
// Go runtime. So the functions here must not allocate, grow the stack, write a
// pointer or call anything that might. They are small so that they fit the stack
// that is left even when built with -gcflags='-N -l'.

// A child is all that the child needs, in the form that system calls take.
type child struct {
	path, dir   *byte // with no path, the child exits at once
	args, env   **byte
	files       [3]uintptr
	umask, nice *int
	limits      []childLimit
	newSession  bool
	group       int32 // the group to join, or 0 for a new one, whose id the child puts here
	ttyFD       int
	termOnDeath *deathSignal
	parent      int
	reportFD    int // if not negative, errno is also written here

	clone       cloneArgs
	hasHandlers bool          // the child has inherited our signal handlers
	signalMask  uint64        // the forking thread's
	errno       syscall.Errno // why the child failed
}

type childLimit struct {
	resource int
	value    rlimit
}

// vforkSharesMemory is set by each child, so we see it only if it is true. It is
// guarded by forkMu.
var vforkSharesMemory bool

const (
	sigsetSize = 8
	maxSignal  = 64
	// These are SIG_DFL and SIG_IGN.
	defaultHandler, ignoreHandler = 0, 1
)

// sigaction is the kernel's struct sigaction.
type sigaction struct {
	handler uintptr
	_       [3]uint64
}

// cloneArgs is the kernel's struct clone_args.
type cloneArgs struct {
	flags      uint64
	_          [3]uint64
	exitSignal uint64
	_          [3]uint64
}

// vfork makes the system call clone or clone3, and returns the child's pid or an
// errno negated. The child calls runChild.
//
//go:noescape
func vfork(c *child, number, a, b uintptr) int

// rawCall makes a system call. Unlike syscall.RawSyscall it takes no stack, of
// which there is too little in a build for a debugger.
func rawCall(number, a, b, c, d uintptr) (result uintptr, errno syscall.Errno)

// fork is vfork with all signals blocked, so that none of our handlers runs in
// the child. That also keeps this goroutine on its thread.
//
//go:nosplit
//go:norace
func (c *child) fork() int {
	all := ^uint64(0)
	_, _ = rawCall(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&all)), uintptr(unsafe.Pointer(&c.signalMask)), sigsetSize)
	const flags = unix.CLONE_VM | unix.CLONE_VFORK
	c.clone.flags, c.clone.exitSignal = flags|unix.CLONE_CLEAR_SIGHAND, uint64(syscall.SIGCHLD)
	pid := vfork(c, unix.SYS_CLONE3, uintptr(unsafe.Pointer(&c.clone)), unsafe.Sizeof(c.clone))
	if pid < 0 { // an old kernel or seccomp denies clone3
		c.hasHandlers = true
		pid = vfork(c, unix.SYS_CLONE, flags|uintptr(syscall.SIGCHLD), 0)
	}
	c.unblockSignals()
	return pid
}

//go:nosplit
//go:norace
func (c *child) unblockSignals() {
	_, _ = rawCall(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&c.signalMask)), 0, sigsetSize)
}

// Only the assembly calls runChild, and the linter cannot see that.
var _ = runChild

// runChild does not return.
//
//go:nosplit
//go:norace
func runChild(c *child) {
	vforkSharesMemory = true
	if c.path != nil {
		c.errno = c.setUpAndExec()
	}
	c.exit()
}

//go:nosplit
//go:norace
func (c *child) exit() {
	if c.reportFD >= 0 {
		_, _ = rawCall(unix.SYS_WRITE, uintptr(c.reportFD), uintptr(unsafe.Pointer(&c.errno)), unsafe.Sizeof(c.errno), 0)
	}
	_, _ = rawCall(unix.SYS_EXIT_GROUP, 127, 0, 0, 0)
}

//go:nosplit
//go:norace
func (c *child) setUpAndExec() syscall.Errno {
	if errno := c.leaveGroup(); errno != 0 {
		return errno
	}
	discardSignals()
	c.resetSignals()
	if errno := c.dieWithParent(); errno != 0 {
		return errno
	}
	if errno := c.enterDirAndTerminal(); errno != 0 {
		return errno
	}
	if errno := c.placeFiles(); errno != 0 {
		return errno
	}
	c.applySettings()
	c.unblockSignals()
	return c.exec()
}

//go:nosplit
//go:norace
func (c *child) exec() syscall.Errno {
	_, errno := rawCall(unix.SYS_EXECVE, uintptr(unsafe.Pointer(c.path)), uintptr(unsafe.Pointer(c.args)), uintptr(unsafe.Pointer(c.env)), 0)
	return errno
}

//go:nosplit
//go:norace
func (c *child) enterDirAndTerminal() (errno syscall.Errno) {
	if *c.dir != 0 {
		_, errno = rawCall(unix.SYS_CHDIR, uintptr(unsafe.Pointer(c.dir)), 0, 0, 0)
	}
	if errno == 0 && c.ttyFD != noTTY {
		_, errno = rawCall(unix.SYS_IOCTL, uintptr(c.ttyFD), unix.TIOCSPGRP, uintptr(unsafe.Pointer(&c.group)), 0)
	}
	return errno
}

//go:nosplit
//go:norace
func (c *child) leaveGroup() (errno syscall.Errno) {
	if c.newSession {
		_, errno = rawCall(unix.SYS_SETSID, 0, 0, 0, 0)
	} else {
		_, errno = rawCall(unix.SYS_SETPGID, 0, uintptr(c.group), 0, 0)
	}
	group, _ := rawCall(unix.SYS_GETPGID, 0, 0, 0, 0)
	c.group = int32(group)
	return errno
}

// discardSignals drops those that were sent to our group while the child was in it.
//
//go:nosplit
//go:norace
func discardSignals() {
	all := ^uint64(0)
	var noWait unix.Timespec
	for {
		_, errno := rawCall(unix.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(&all)), 0, uintptr(unsafe.Pointer(&noWait)), sigsetSize)
		if errno != 0 {
			return
		}
	}
}

// resetSignals removes our handlers. Ignored signals stay ignored, but for
// SIGTTOU: we ignore that while the terminal is lent, and a run asks with it.
//
//go:nosplit
//go:norace
func (c *child) resetSignals() {
	action := sigaction{handler: defaultHandler}
	_, _ = rawCall(unix.SYS_RT_SIGACTION, uintptr(syscall.SIGTTOU), uintptr(unsafe.Pointer(&action)), 0, sigsetSize)
	if !c.hasHandlers {
		return
	}
	for sig := uintptr(1); sig <= maxSignal; sig++ {
		var old sigaction
		_, _ = rawCall(unix.SYS_RT_SIGACTION, sig, uintptr(unsafe.Pointer(&action)), uintptr(unsafe.Pointer(&old)), sigsetSize)
		if old.handler == ignoreHandler {
			_, _ = rawCall(unix.SYS_RT_SIGACTION, sig, uintptr(unsafe.Pointer(&old)), 0, sigsetSize)
		}
	}
}

// dieWithParent arranges SIGTERM for when we die. The child holds both ends of
// the deathSignal until exec, so that works even if we have died already.
//
//go:nosplit
//go:norace
func (c *child) dieWithParent() syscall.Errno {
	if d := c.termOnDeath; d != nil {
		_, _ = rawCall(unix.SYS_FCNTL, uintptr(d.ends[0]), unix.F_SETOWN, uintptr(-c.group), 0)
		_, _ = rawCall(unix.SYS_FCNTL, uintptr(d.ends[1]), unix.F_SETOWN, uintptr(-c.group), 0)
		return 0
	}
	_, _ = rawCall(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(syscall.SIGTERM), 0, 0)
	parent, _ := rawCall(unix.SYS_GETPPID, 0, 0, 0, 0)
	if int(parent) != c.parent {
		return syscall.ESRCH
	}
	return 0
}

// placeFiles makes the files descriptors 0, 1 and 2.
//
//go:nosplit
//go:norace
func (c *child) placeFiles() syscall.Errno {
	stdout, errno := preserve(c.files[1], 1)
	if errno != 0 {
		return errno
	}
	stderr, errno := preserve(c.files[2], 2)
	if errno != 0 {
		return errno
	}
	if errno := place(c.files[0], 0); errno != 0 {
		return errno
	}
	if errno := place(stdout, 1); errno != 0 {
		return errno
	}
	return place(stderr, 2)
}

// preserve returns fd, or a copy if fd would be replaced before target's turn.
//
//go:nosplit
//go:norace
func preserve(fd, target uintptr) (uintptr, syscall.Errno) {
	if fd >= target {
		return fd, 0
	}
	return rawCall(unix.SYS_FCNTL, fd, unix.F_DUPFD_CLOEXEC, 3, 0)
}

//go:nosplit
//go:norace
func place(fd, target uintptr) (errno syscall.Errno) {
	if fd == target {
		_, errno = rawCall(unix.SYS_FCNTL, fd, unix.F_SETFD, 0, 0)
	} else {
		_, errno = rawCall(unix.SYS_DUP3, fd, target, 0, 0)
	}
	return errno
}

// applySettings sets the umask, the limits and the nearest niceness allowed.
//
//go:nosplit
//go:norace
func (c *child) applySettings() {
	if c.umask != nil {
		_, _ = rawCall(unix.SYS_UMASK, uintptr(*c.umask), 0, 0, 0)
	}
	for _, limit := range c.limits {
		_, _ = rawCall(unix.SYS_PRLIMIT64, 0, uintptr(limit.resource), uintptr(unsafe.Pointer(&limit.value)), 0)
	}
	if c.nice == nil {
		return
	}
	for nice := min(max(*c.nice, minNice), maxNice); nice <= maxNice; nice++ {
		if _, errno := rawCall(unix.SYS_SETPRIORITY, unix.PRIO_PROCESS, 0, uintptr(nice), 0); errno == 0 {
			return
		}
	}
}
