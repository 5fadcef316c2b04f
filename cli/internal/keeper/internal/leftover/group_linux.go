//go:build !portable

package leftover

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of times in /proc.
const clockTick = 10 * time.Millisecond

// listGroup finds nothing where there is no /proc.
func listGroup(group int) (found []process) {
	var uptime unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return nil
	}
	booted := time.Now().Add(-time.Duration(uptime.Nano()))
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if its, _ := syscall.Getpgid(pid); its != group {
			continue
		}
		// See proc_pid_stat(5). The fields are counted from the end of the program's name.
		const state, startTime = 0, 19
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > startTime && fields[state] != "Z" {
			ticks, _ := strconv.ParseInt(fields[startTime], 10, 64)
			found = append(found, process{pid, booted.Add(time.Duration(ticks) * clockTick)})
		}
	}
	return found
}

// hasEnvironmentOf reports whether a process has the variables of that run.
func hasEnvironmentOf(pid, id, run int) bool {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	env := strings.Split(string(data), "\x00")
	return slices.Contains(env, fmt.Sprint("EVERY_ID=", id)) && slices.Contains(env, fmt.Sprint("EVERY_RUN=", run))
}
