package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/completions"
	"github.com/every/every/man"
)

// A documentRequest asks for one of the files that ship inside the binary.
type documentRequest struct {
	name string // "" if none was named
	help bool
}

var documentOptions = []flags.Option[documentRequest]{
	{Group: "Options", Name: "help", Short: 'h', Help: "print this help",
		Set: func(r *documentRequest, _ string) error { r.help = true; return nil }},
}

var manGrammar = flags.Grammar[documentRequest]{
	Command: "every man", Options: documentOptions,
	Intro: `every man shows the manual. Into a pipe or a file, it prints the roff source.

Usage:
  every man      the command, every(1)
  every man 5    job files, every(5)`,
}

var completionGrammar = flags.Grammar[documentRequest]{
	Command: "every completion", Options: documentOptions,
	Intro: `every completion prints the completion script for a shell.

Examples:
  eval "$(every completion bash)"    in ~/.bashrc
  source <(every completion zsh)     in ~/.zshrc, after compinit
  every completion fish | source     in ~/.config/fish/config.fish

Usage:
  every completion bash|zsh|fish`,
}

func parseDocument(grammar *flags.Grammar[documentRequest], args []string) (r documentRequest, err error) {
	settings, operands, rest, err := grammar.ScanAll(args)
	if err == nil {
		err = grammar.Bind(&r, settings)
	}
	if operands = append(operands, flags.Operands(rest)...); len(operands) > 0 {
		r.name = operands[0]
	}
	if err == nil && len(operands) > 1 {
		err = problem.WithHint(fmt.Errorf("unexpected argument %q", operands[1]), "see "+grammar.Command+" --help")
	}
	return r, err
}

// completionCommand is every completion.
func completionCommand(console *output.Console, args []string) exit {
	const hint = "name bash, zsh or fish"
	r, err := parseDocument(&completionGrammar, args)
	switch {
	case err != nil:
		return fail(console, err)
	case r.help:
		return printHelp(console, &completionGrammar)
	case r.name == "":
		return fail(console, problem.WithHint(errors.New("a shell is missing"), hint))
	}
	script, err := completions.Scripts.ReadFile("every." + filepath.Base(r.name)) // $SHELL is a path
	if err != nil {
		return fail(console, problem.WithHint(fmt.Errorf("there is no completion for %q", r.name), hint))
	}
	console.Print(string(script))
	return exit{}
}

// manCommand is every man.
func manCommand(console *output.Console, args []string) exit {
	r, err := parseDocument(&manGrammar, args)
	switch {
	case err != nil:
		return fail(console, err)
	case r.help:
		return printHelp(console, &manGrammar)
	}
	name := "every." + cmp.Or(r.name, "1")
	page, err := man.Pages.ReadFile(name)
	if err != nil {
		return fail(console, problem.WithHint(fmt.Errorf("there is no manual page %q", r.name),
			"every man shows the command and its subcommands, and every man 5 job files"))
	}
	if !output.IsTerminal(os.Stdout) {
		console.Print(string(page))
		return exit{}
	}
	end, err := showPage(name, page)
	if err != nil {
		return fail(console, err)
	}
	return end
}

// showPage has the system's viewer show a page. It goes by way of a file, since
// only some kinds of man read stdin.
func showPage(name string, page []byte) (exit, error) {
	viewer := exec.Command("man")
	if viewer.Err != nil {
		viewer = exec.Command("mandoc", "-a")
	}
	if viewer.Err != nil {
		return exit{}, problem.WithHint(errors.New("cannot show the manual: neither man nor mandoc is installed"),
			"every --help sums it up, and every man | cat prints its source")
	}
	signals := make(chan os.Signal, 1)
	notifyEnding(signals)
	defer signal.Stop(signals)
	dir, err := os.MkdirTemp("", "every-man-")
	if err != nil {
		return exit{}, fmt.Errorf("cannot show the manual: %w", err)
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, name)
	viewer.Args = append(viewer.Args, file)
	viewer.Stdin, viewer.Stdout, viewer.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err = os.WriteFile(file, page, 0o600); err == nil {
		err = viewer.Start()
	}
	var end exit
	if err == nil {
		end, err = awaitViewer(viewer, signals)
	}
	if err != nil {
		return exit{}, fmt.Errorf("cannot show the manual: %s: %w", viewer.Args[0], err)
	}
	return end, nil
}

// awaitViewer outlives the viewer. Ctrl-C and Ctrl-\ are for its pager; any other
// signal is passed on, and then ends us too.
func awaitViewer(viewer *exec.Cmd, signals <-chan os.Signal) (end exit, err error) {
	done := make(chan error)
	go func() { done <- viewer.Wait() }()
	for {
		select {
		case sig := <-signals:
			if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
				end.signal = sig.(syscall.Signal)
				_ = viewer.Process.Signal(sig) // it may have gone already
			}
		case err := <-done:
			if end.signal != 0 {
				return end, nil
			}
			return end, err
		}
	}
}
