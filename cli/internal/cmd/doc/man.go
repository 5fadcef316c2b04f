package doc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/sys"
	"github.com/every/every/man"
)

// NewMan returns every man.
func NewMan() *command.Command {
	return command.New(command.Command{
		Name: "man", Summary: "show the manual", Choices: map[string]string{"1": "the command", "5": "job files"},
		Help: `every man shows the manual. Into a pipe or a file, it prints the roff source.

Usage:
  every man      the command, every(1)
  every man 5    job files, every(5)`,
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every man"}, Run: showManual})
}

func showManual(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	section, err := onlyArgument(call, "every man")
	if err != nil {
		return exit.Status{}, err
	}
	name := "every." + cmp.Or(section, "1")
	page, err := man.Pages.ReadFile(name)
	if err != nil {
		return exit.Status{}, problem.WithHint(fmt.Errorf("there is no manual page %q", section),
			"every man shows the command and its subcommands, and every man 5 job files")
	}
	if output.IsTerminal(os.Stdout) {
		return showPage(name, page)
	}
	call.Console.Print(string(page))
	return exit.Status{}, nil
}

// showPage has the system's viewer show a page. It goes by way of a file, since
// only some kinds of man read stdin.
func showPage(name string, page []byte) (exit.Status, error) {
	viewer := exec.Command("man")
	if viewer.Err != nil {
		viewer = exec.Command("mandoc", "-a")
	}
	if viewer.Err != nil {
		return exit.Status{}, problem.WithHint(errors.New("cannot show the manual: neither man nor mandoc is installed"),
			"every --help sums it up, and every man | cat prints its source")
	}
	signals := make(chan os.Signal, 1)
	sys.NotifyEnding(signals)
	defer signal.Stop(signals)
	dir, err := os.MkdirTemp("", "every-man-")
	if err != nil {
		return exit.Status{}, fmt.Errorf("cannot show the manual: %w", err)
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, name)
	viewer.Args = append(viewer.Args, file)
	viewer.Stdin, viewer.Stdout, viewer.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = os.WriteFile(file, page, 0o600)
	if err == nil {
		err = viewer.Start()
	}
	var end exit.Status
	if err == nil {
		end, err = awaitViewer(viewer, signals)
	}
	if err != nil {
		return exit.Status{}, fmt.Errorf("cannot show the manual: %s: %w", viewer.Args[0], err)
	}
	return end, nil
}

// awaitViewer outlives the viewer. Ctrl-C and Ctrl-\ are for its pager; any other
// signal is passed on, and then ends us too.
func awaitViewer(viewer *exec.Cmd, signals <-chan os.Signal) (end exit.Status, err error) {
	done := make(chan error)
	go func() { done <- viewer.Wait() }()
	for {
		select {
		case sig := <-signals:
			if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
				end.Signal = sig.(syscall.Signal)
				_ = viewer.Process.Signal(sig) // it may have gone already
			}
		case err := <-done:
			if end.Signal != 0 {
				return end, nil
			}
			return end, err
		}
	}
}
