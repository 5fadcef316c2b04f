package proc

import (
	"bytes"
	"iter"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func dieWithParent(sys *syscall.SysProcAttr) { sys.Pdeathsig = syscall.SIGTERM }

// groupAlive reports whether the group has a member that we can signal and
// that is not a zombie. Zombies stay for good under an init that does not reap,
// as in many containers.
func groupAlive(group int) bool {
	if syscall.Kill(-group, 0) != nil {
		return false
	}
	seen := false
	for pid := range members(group) {
		if s := readStat(pid); (s.state != 'Z' || s.threads > 1) && syscall.Kill(pid, 0) == nil {
			return true
		}
		seen = true
	}
	return !seen // /proc does not show the member that kill found
}

// stoppedChild returns a child whose stop has not been waited for, or 0.
func stoppedChild() int {
	var info struct { // a siginfo_t
		_   [3]int32
		_   [0]uintptr
		pid int32
		_   [128]byte
	}
	_ = unix.Waitid(unix.P_ALL, 0, (*unix.Siginfo)(unsafe.Pointer(&info)), unix.WSTOPPED|unix.WNOHANG|unix.WNOWAIT, nil)
	return int(info.pid)
}

func members(group int) iter.Seq[int] {
	return func(yield func(int) bool) {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			if its, err := syscall.Getpgid(pid); err == nil && its == group && !yield(pid) {
				return
			}
		}
	}
}

// A stat is part of proc_pid_stat(5), or zero if that cannot be read.
type stat struct {
	state    byte
	threads  uint64
	diverted uint64 // a bit for each signal that is blocked, ignored or caught
}

func readStat(pid int) stat {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return stat{} // this /proc is another PID namespace's
	}
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	const state, threads, blocked, ignored, caught = 0, 17, 29, 30, 31
	if len(fields) <= caught {
		return stat{}
	}
	number := func(i int) uint64 {
		n, _ := strconv.ParseUint(string(fields[i]), 10, 64)
		return n
	}
	return stat{fields[state][0], number(threads), number(blocked) | number(ignored) | number(caught)}
}

// growPipe reports whether fd is a pipe that now holds size bytes.
func growPipe(fd, size int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size)
	return err == nil
}
