// Package cli is the command line of every: it turns words into jobs, and what
// becomes of them into an exit status.
package cli

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/every/every/cli/internal/cmd"
	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/sys"
)

// version is set by the linker in a release build.
var version string

// Main runs every with the given arguments, the program's name first, and
// returns its exit status. If a signal ended the work, Main cleans up and then
// kills the process with that signal, so that make and shell loops stop too.
func Main(args []string) int {
	tuneRuntime()
	console := output.NewConsole(os.Stdout, os.Stderr)
	app := command.App{Root: cmd.Root(), Version: versionLine}
	status := app.Run(console, args)
	if err := console.Err(); err != nil && status.Signal == 0 {
		if errors.Is(err, syscall.EPIPE) {
			status.Signal = syscall.SIGPIPE
		} else {
			console.Error(err)
			status = exit.For(err)
		}
	}
	if err := console.StderrErr(); err != nil && status == (exit.Status{}) {
		console.Error(err)
		status = exit.For(err)
	}
	if status.Signal == 0 {
		return status.Code
	}
	if os.Getpid() != 1 { // the kernel shields PID 1 from its own signals
		sys.DieOf(status.Signal)
	}
	return 128 + int(status.Signal)
}

func tuneRuntime() {
	// A run leaves a few kilobytes of garbage. By default it would pile up to
	// 4 MB, which is most of what we need otherwise.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	// Each processor can cost a thread, and threads count against a limit on
	// processes. Our work is mostly waiting, so a few are enough.
	const mostProcessors = 4
	if runtime.GOMAXPROCS(0) > mostProcessors {
		runtime.GOMAXPROCS(mostProcessors)
	}
}

func versionLine() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return "every " + name + "\n"
}
