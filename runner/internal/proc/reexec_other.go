//go:build !linux || !(amd64 || arm64) || portable

package proc

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// syscall.ForkExec cannot set a child's limits or niceness. So a process that
// needs its own starts as a copy of this program, which sets them and then
// executes the real one. Its arguments are
//
//	helperName "NICE RESOURCE=SOFT..." PATH ARGV...
//
// The file may have been replaced by a later release, so this form must not change.
const helperName = "every: exec"

func init() {
	if len(os.Args) < 4 || os.Args[0] != helperName {
		return
	}
	// A set-user-ID program must not run whatever its caller names.
	if os.Getuid() == os.Geteuid() && os.Getgid() == os.Getegid() {
		applySettings(os.Args[1])
		execOrExit(os.Args[2], os.Args[3:])
	}
}

// withSettings returns the program and arguments that run s with its limits and
// niceness. If our own file has gone, s runs with ours.
func withSettings(s *Spec) (path string, args []string) {
	nice := Nice()
	limits := changedLimits(s.Limits)
	if len(limits) == 0 && (s.Nice == nil || *s.Nice == nice) {
		return s.Path, s.Args
	}
	self, err := os.Executable()
	// A missing program is left for ForkExec to report.
	if err != nil || executable(self) != nil || executable(within(s.Dir, s.Path)) != nil {
		return s.Path, s.Args
	}
	if s.Nice != nil {
		nice = *s.Nice
	}
	settings := fmt.Appendf(nil, "%d", nice)
	for _, limit := range limits {
		settings = fmt.Appendf(settings, " %d=%d", limit.Resource, limit.Soft)
	}
	// On FreeBSD, ForkExec replaces an argv[0] that is longer than the path.
	for len(self) < len(helperName) {
		self = "/." + self
	}
	return self, append([]string{helperName, string(settings), s.Path}, s.Args...)
}

// applySettings runs on the main thread, as all of init does. That matters on
// Linux, where niceness belongs to a thread.
func applySettings(settings string) {
	reader := strings.NewReader(settings)
	var nice int
	_, _ = fmt.Fscan(reader, &nice)
	nice = max(nice, minNice)
	for unix.Setpriority(unix.PRIO_PROCESS, 0, nice) != nil && nice < maxNice {
		nice++
	}
	for {
		var resource int
		var wanted, limit syscall.Rlimit
		if _, err := fmt.Fscanf(reader, " %d=%d", &resource, &wanted.Cur); err != nil {
			return
		}
		if syscall.Getrlimit(resource, &limit) == nil {
			limit.Cur = wanted.Cur
			_ = syscall.Setrlimit(resource, &limit)
		}
	}
}

// execOrExit fails with a shell's statuses.
func execOrExit(path string, args []string) {
	err := syscall.Exec(path, args, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		err = syscall.Exec(Shell, shellArgs(path, args), os.Environ())
	}
	fmt.Fprintf(os.Stderr, "every: cannot run %q: %v\n", args[0], err)
	if errors.Is(err, syscall.ENOENT) {
		os.Exit(127)
	}
	os.Exit(126)
}
