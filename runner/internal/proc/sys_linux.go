package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	getModes         = unix.TCGETS
	setModes         = unix.TCSETS
	setModesAndFlush = unix.TCSETSF
)

func dieWithParent(sys *syscall.SysProcAttr) { sys.Pdeathsig = syscall.SIGTERM }

// groupAlive reports whether the group has a member that we can signal and
// that is not a zombie. Zombies stay for good under an init that does not reap,
// as in many containers.
func groupAlive(group int) bool {
	if syscall.Kill(-group, 0) != nil {
		return false
	}
	entries, _ := os.ReadDir("/proc")
	zombies := 0
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if its, err := syscall.Getpgid(pid); err != nil || its != group {
			continue
		}
		if !isZombie(entry.Name()) && syscall.Kill(pid, 0) == nil {
			return true
		}
		zombies++
	}
	return zombies == 0 // /proc does not show the member that kill found
}

func isZombie(pid string) bool {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	const state, threads = 0, 17
	return len(fields) > threads && string(fields[state]) == "Z" && string(fields[threads]) == "1"
}
