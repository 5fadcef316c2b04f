//go:build !linux || !(amd64 || arm64) || portable

package proc

import (
	"cmp"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// spawn forks and executes s.Path. It needs forkMu.
func (p *Process) spawn(s *Spec, ttyFD int) (err error) {
	sys := &syscall.SysProcAttr{Setpgid: s.Terminal != Never, Pgid: p.group, Setsid: s.Terminal == Never}
	if ttyFD != noTTY {
		sys.Foreground, sys.Ctty = true, ttyFD
	}
	setParentDeathSignal(sys)
	path, args := withSettings(s)
	if s.Umask != nil {
		defer syscall.Umask(syscall.Umask(*s.Umask))
	}
	if runtime.GOOS == "linux" {
		defer pauseGC()() // see guardForks
	}
	defer guardForks()()
	p.pid, err = syscall.ForkExec(path, args, &syscall.ProcAttr{Dir: s.Dir, Env: s.Env, Files: s.Files[:], Sys: sys})
	if err != nil {
		return err
	}
	group := cmp.Or(p.group, p.pid)
	p.termOnDeath.setGroup(group) // until now, our death would signal only the child itself
	// A parent may set a child's group only until the exec.
	p.diedBeforeExec = syscall.Setpgid(p.pid, group) == nil
	return nil
}

// pauseGC returns once no garbage collection is in progress, and lets none begin
// until resume is called.
func pauseGC() (resume func()) {
	percent := debug.SetGCPercent(-1)
	// That waits only for the marking. The end of a collection needs every processor
	// once more, and a call that stops the world waits for that too.
	runtime.ReadMemStats(new(runtime.MemStats))
	return func() { debug.SetGCPercent(percent) }
}

// forkAndExit starts a child that ends at once. It needs forkMu.
func forkAndExit() (pid int, err error) { return startShell(":", nil) }

// startShell runs line in a new session, where Ctrl-Z cannot stop it.
func startShell(line string, files []uintptr) (pid int, err error) {
	attr := &syscall.ProcAttr{Files: files, Sys: &syscall.SysProcAttr{Setsid: true}}
	return syscall.ForkExec(Shell, []string{"sh", "-c", line}, attr)
}

var childOpenFiles struct {
	mu   sync.Mutex
	soft uint64 // 0 until it is known
}

// inheritedOpenFiles asks a child for its limit. The Go runtime raises ours,
// gives children the old value, and does not export it.
func inheritedOpenFiles() uint64 {
	childOpenFiles.mu.Lock()
	defer childOpenFiles.mu.Unlock()
	if childOpenFiles.soft == 0 {
		soft, err := strconv.ParseUint(shellOutput("ulimit -S -n"), 10, 64)
		if err != nil { // there is no limit, or no room for a process
			return maxOpenFiles()
		}
		childOpenFiles.soft = soft
	}
	return childOpenFiles.soft
}

// shellOutput returns "" if line cannot be run.
func shellOutput(line string) string {
	r, w, err := os.Pipe()
	if err != nil {
		return ""
	}
	defer r.Close()
	pid, err := startShell(line, []uintptr{r.Fd(), w.Fd(), w.Fd()})
	w.Close()
	if err != nil {
		return ""
	}
	output, _ := io.ReadAll(r)
	_, _ = syscall.Wait4(pid, nil, 0, nil)
	return strings.TrimSpace(string(output))
}
