//go:build unix && !linux

package testbed

import (
	"fmt"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TIOCGETA

// parents maps every process to its parent.
func parents() map[int]int {
	parent := map[int]int{}
	out, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	for line := range strings.Lines(string(out)) {
		var pid, ppid int
		if _, err := fmt.Sscan(line, &pid, &ppid); err == nil {
			parent[pid] = ppid
		}
	}
	return parent
}
