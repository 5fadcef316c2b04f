// Package cli is the command line of every: it turns words into jobs, and what
// becomes of them into an exit status.
package cli

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/runner"
)

// Main runs every with the given arguments, the program's name first, and
// returns its exit status. If a signal ended the work, Main cleans up and then
// kills the process with that signal, so that make and shell loops stop too.
func Main(args []string) int {
	tuneRuntime()
	console := output.NewConsole(os.Stdout, os.Stderr)
	end := dispatch(console, args)
	if err := console.Err(); err != nil && end.signal == 0 {
		if errors.Is(err, syscall.EPIPE) {
			end.signal = syscall.SIGPIPE
		} else {
			end = fail(console, err)
		}
	}
	if end.signal == 0 {
		return end.status
	}
	if os.Getpid() != 1 { // the kernel shields PID 1 from its own signals
		dieOf(end.signal)
	}
	return 128 + int(end.signal)
}

func tuneRuntime() {
	// A run leaves a few kilobytes of garbage. By default it would pile up to
	// 4 MB, which is most of what we need otherwise.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	// A thread waits for each run, and Go crashes past its default of 10,000.
	debug.SetMaxThreads(math.MaxInt32)
}

// An exit is how the process is to end: by a signal if there is one.
type exit struct {
	status int
	signal syscall.Signal
}

// A command is one way to call the program. It gets the words after its name.
type command func(console *output.Console, args []string) exit

func dispatch(console *output.Console, args []string) exit {
	if len(args) == 0 {
		return runCommand(console, nil)
	}
	if linked := linkedAs(filepath.Base(args[0])); linked != nil {
		return linked(console, args[1:])
	}
	if len(args) > 1 {
		if sub := subcommand(args[1]); sub != nil {
			return sub(console, args[2:])
		}
	}
	return runCommand(console, args[1:])
}

// linkedAs returns the command that the binary stands in for under this name.
func linkedAs(name string) command {
	if name == "watch" {
		return watchCommand
	}
	return atLinkedAs(name)
}

func subcommand(word string) command {
	switch word {
	case "watch":
		return watchCommand
	case "man":
		return manCommand
	case "completion":
		return completionCommand
	}
	return detachedSubcommand(word)
}

// fail reports an error of our own, or a program that cannot be run.
func fail(console *output.Console, err error) exit {
	console.Error(err)
	if failure, ok := errors.AsType[*runner.StartError](err); ok {
		return exit{status: failure.Status()}
	}
	return exit{status: runner.StatusError}
}

func printHelp[T any](console *output.Console, grammar *flags.Grammar[T]) exit {
	var text strings.Builder
	grammar.Help(&text)
	console.Print(text.String())
	return exit{}
}
