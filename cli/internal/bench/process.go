//go:build linux

package main

import (
	"bufio"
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

// A process is a tool that is running, on a terminal of its own.
type process struct {
	tool     string
	keyboard *os.File
	pid      int
	started  time.Duration // by the clock of the stamps
	stamps   string
	marked   chan time.Duration // gets the time at which the tool first drew screenMark
}

// screenMark is text that a trial may wait to see on the terminal.
const screenMark = "NEWEST"

// A commandLine is a tool's name and its arguments. In those, {stamp} is the
// program that notes the time, {stamps} its file, and {input} the trial's input.
type commandLine []string

// An observer measures a running tool.
type observer func(*bench, *process) ([]float64, error)

// onTerminal returns a subject for each line whose tool is there.
func (b *bench) onTerminal(observe observer, lines ...commandLine) (subjects []subject) {
	for _, line := range lines {
		if b.paths[line[0]] != "" {
			subjects = append(subjects, subject{line[0], func() ([]float64, error) { return b.observe(line, observe) }})
		}
	}
	return subjects
}

// withOld adds every's line, which is the first, for the earlier release.
func withOld(lines ...commandLine) []commandLine {
	return append(lines, append(commandLine{"old"}, lines[0][1:]...))
}

// observe starts a tool, measures it and kills it.
func (b *bench) observe(line commandLine, observe observer) ([]float64, error) {
	p := &process{tool: line[0], stamps: b.file("stamps"), marked: make(chan time.Duration, 1)}
	if err := os.WriteFile(p.stamps, nil, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(b.paths[line[0]])
	files := strings.NewReplacer("{stamp}", b.file("stamp"), "{stamps}", p.stamps, "{input}", b.file("input"))
	for _, arg := range line[1:] {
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
	p.keyboard = master
	go p.readScreen(master)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "LANG=C.UTF-8")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.started = clock(unix.CLOCK_MONOTONIC)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.pid = cmd.Process.Pid
	defer func() {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}()
	return observe(b, p)
}

func (p *process) readScreen(master io.Reader) {
	screen := bufio.NewReader(master)
	for {
		text, err := screen.ReadString(screenMark[len(screenMark)-1])
		if err != nil {
			return
		}
		if strings.HasSuffix(text, screenMark) {
			p.marked <- clock(unix.CLOCK_MONOTONIC)
			_, _ = io.Copy(io.Discard, screen)
			return
		}
	}
}

func clock(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now)
	return time.Duration(now.Nano())
}

// runs returns when each run so far began.
func (p *process) runs() []time.Duration { return readStamps(p.stamps) }

func readStamps(file string) []time.Duration {
	data, _ := os.ReadFile(file)
	times := make([]time.Duration, len(data)/8)
	for i := range times {
		times[i] = time.Duration(binary.NativeEndian.Uint64(data[8*i:]))
	}
	return times
}

// await returns once there have been n runs. It looks seldom, so as to disturb little.
func (p *process) await(n int, pause time.Duration) ([]time.Duration, error) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		time.Sleep(pause)
		if runs := p.runs(); len(runs) >= n {
			return runs, nil
		}
	}
	return nil, errors.New("too few runs")
}

// cpu returns the time that all the tool's threads have used, and not its children.
func (p *process) cpu() time.Duration {
	const schedulerClock = 2 // as clock_getcpuclockid(3) makes it
	return clock(int32(^p.pid<<3 | schedulerClock))
}

// cpuPerRun waits, and returns the CPU time of each run made meanwhile.
func (p *process) cpuPerRun(wait time.Duration) time.Duration {
	cpu, runs := p.cpu(), len(p.runs())
	time.Sleep(wait)
	return (p.cpu() - cpu) / time.Duration(max(len(p.runs())-runs, 1))
}

// peakMB returns the most memory that has been resident.
func (p *process) peakMB() float64 {
	return float64(sumField(fmt.Sprintf("/proc/%d/status", p.pid), "VmHWM:")) * 1024 / 1e6
}

// wakeUps waits, and returns how often a second a thread woke meanwhile.
func (p *process) wakeUps(wait time.Duration) float64 {
	count := func() int { return sumField(fmt.Sprintf("/proc/%d/task/*/status", p.pid), "voluntary_ctxt_switches:") }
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
