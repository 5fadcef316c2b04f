package doc

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/completions"
)

// NewCompletion returns every completion.
func NewCompletion() *command.Command {
	return command.New(command.Command{
		Name: "completion", Summary: "print a shell's completion script", Choices: map[string]string{"bash": "", "zsh": "", "fish": ""},
		Help: `every completion prints the completion script for a shell.

Examples:
  eval "$(every completion bash)"    in ~/.bashrc
  source <(every completion zsh)     in ~/.zshrc, after compinit
  every completion fish | source     in ~/.config/fish/config.fish

Usage:
  every completion bash|zsh|fish`,
	}, command.Spec[command.NoOptions]{
		Table: flags.Table[command.NoOptions]{Command: "every completion", Options: []flags.Option[command.NoOptions]{
			{Name: "jobs", Hidden: true, Help: "list the detached jobs, for the scripts"},
		}},
		Run: printCompletion,
	})
}

func printCompletion(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	const hint = "name bash, zsh or fish"
	shell, err := onlyArgument(call, "every completion")
	switch {
	case err != nil:
		return exit.Status{}, err
	case call.Settings.Has("jobs"):
		return exit.Status{}, printJobs(call.Console)
	case shell == "":
		return exit.Status{}, problem.WithHint(errors.New("a shell is missing"), hint)
	}
	script, err := completions.Scripts.ReadFile("every." + filepath.Base(shell)) // $SHELL is a path
	if err != nil {
		return exit.Status{}, problem.WithHint(fmt.Errorf("there is no completion for %q", shell), hint)
	}
	call.Console.Print(string(script))
	return exit.Status{}, nil
}

// printJobs prints the id, name and state of each job, between tabs. A name that
// cannot be printed as it is, is left empty.
func printJobs(console *output.Console) error {
	store, err := detach.Open(console, nil)
	if store == nil {
		return err
	}
	defer store.Close()
	store.Warn = func(error) {} // a warning would land in the middle of the user's line
	records, err := store.List()
	var text strings.Builder
	for _, r := range records {
		name := string(r.Name)
		if output.Sanitize(name) != name {
			name = ""
		}
		fmt.Fprintf(&text, "%d\t%s\t%s\n", r.ID, name, r.State)
	}
	console.Print(text.String())
	return err
}
