//go:build linux

package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A subject is a tool that is running, on a terminal of its own.
type subject struct {
	pid     int
	started time.Duration // by the clock of the stamps
	stamps  string
}

// try runs one trial of one tool. In its arguments, {name} is that file of the lab.
func (l *lab) try(t trial, tool string) ([]float64, error) {
	if t.prepare != nil {
		if err := t.prepare(l); err != nil {
			return nil, err
		}
	}
	s := &subject{stamps: l.file("stamps")}
	if err := os.WriteFile(s.stamps, nil, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(l.paths[tool])
	files := strings.NewReplacer("{stamp}", l.file("stamp"), "{stamps}", s.stamps, "{input}", l.file("input"))
	for _, arg := range t.args[tool] {
		cmd.Args = append(cmd.Args, files.Replace(arg))
	}
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer master.Close()
	defer slave.Close()
	if err := pty.Setsize(master, &pty.Winsize{Cols: 120, Rows: 40}); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, master) }()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "LANG=C.UTF-8")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.started = clock(unix.CLOCK_MONOTONIC)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.pid = cmd.Process.Pid
	defer func() {
		_ = syscall.Kill(-s.pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}()
	return t.observe(s)
}

func clock(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now)
	return time.Duration(now.Nano())
}

// runs returns when each run so far began.
func (s *subject) runs() []time.Duration {
	data, _ := os.ReadFile(s.stamps)
	times := make([]time.Duration, len(data)/8)
	for i := range times {
		times[i] = time.Duration(binary.NativeEndian.Uint64(data[8*i:]))
	}
	return times
}

// await returns once there have been n runs. It looks seldom, so as to disturb little.
func (s *subject) await(n int, pause time.Duration) ([]time.Duration, error) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		time.Sleep(pause)
		if runs := s.runs(); len(runs) >= n {
			return runs, nil
		}
	}
	return nil, errors.New("too few runs")
}

// cpu returns the time that all the tool's threads have used, and not its children.
func (s *subject) cpu() time.Duration {
	const schedulerClock = 2 // as clock_getcpuclockid(3) makes it
	return clock(int32(^s.pid<<3 | schedulerClock))
}

// cpuPerRun waits, and returns the CPU time of each run made meanwhile.
func (s *subject) cpuPerRun(wait time.Duration) time.Duration {
	cpu, runs := s.cpu(), len(s.runs())
	time.Sleep(wait)
	return (s.cpu() - cpu) / time.Duration(max(len(s.runs())-runs, 1))
}

// peakMB returns the most memory that has been resident.
func (s *subject) peakMB() float64 {
	return float64(sumField(fmt.Sprintf("/proc/%d/status", s.pid), "VmHWM:")) * 1024 / 1e6
}

// wakeUps waits, and returns how often a second a thread woke meanwhile.
func (s *subject) wakeUps(wait time.Duration) float64 {
	count := func() int { return sumField(fmt.Sprintf("/proc/%d/task/*/status", s.pid), "voluntary_ctxt_switches:") }
	before := count()
	time.Sleep(wait)
	return float64(count()-before) / wait.Seconds()
}

func sumField(pattern, name string) (sum int) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		status, _ := os.ReadFile(file)
		_, rest, _ := strings.Cut(string(status), "\n"+name)
		var n int
		_, _ = fmt.Sscan(rest, &n)
		sum += n
	}
	return sum
}
