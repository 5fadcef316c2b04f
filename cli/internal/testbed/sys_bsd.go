//go:build unix && !linux

package testbed

import (
	"fmt"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TIOCGETA

// parents maps every process that has not ended to its parent.
func parents() map[int]int {
	parent := map[int]int{}
	out, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=").Output()
	for line := range strings.Lines(string(out)) {
		var pid, ppid int
		var state string
		if _, err := fmt.Sscan(line, &pid, &ppid, &state); err == nil && !strings.HasPrefix(state, "Z") {
			parent[pid] = ppid
		}
	}
	return parent
}
