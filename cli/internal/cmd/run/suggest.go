package run

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/runner"
)

// otherNames maps the names that other tools give a command to ours.
var otherNames = map[string]string{
	"kill": "cancel", "stop": "cancel", "rm": "cancel", "remove": "cancel", "delete": "cancel",
	"log": "logs", "tail": "logs", "follow": "logs", "jobs": "list", "ls": "list", "ps": "list",
	"start": "resume", "unpause": "resume", "info": "show", "inspect": "show", "trigger": "run", "prune": "clean",
	"atq": "list", "atrm": "cancel",
}

// suggestCommand gives err a better hint, if it says that a schedule is missing
// and the words were more likely meant for one of our commands.
func suggestCommand(call *command.Call, err error) error {
	words := call.Args()
	if !errors.Is(err, job.ErrNoSchedule) || len(words) == 0 {
		return err
	}
	if meant := intendedCommand(call.App.Root, words); meant != "" {
		line := slices.Concat([]string{"every", meant}, call.Settings.Words(), words[1:])
		return problem.WithHint(err, "did you mean "+flags.Quote(line...)+"?")
	}
	switch {
	case words[0] == "edit" && len(words) <= 2:
		return problem.WithHint(err, "to change a stored job, give it again with --replace (every show JOB has its line), "+
			"or edit its file and run every --file FILE --detach")
	case otherNames[words[0]] == "list" && len(words) == 1:
		return problem.WithHint(err, problem.Hint(err)+"; for the stored jobs, write every list")
	case len(words) == 1 && isDataFile(words[0]):
		return problem.WithHint(err, problem.Hint(err)+"; for a file of jobs, write "+flags.Quote("every", "--file", words[0]))
	}
	return err
}

// isDataFile reports whether path is a regular file that nobody may execute.
func isDataFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o111 == 0
}

// misplacedDetach returns a warning if --detach stands among the command's words,
// where it is not ours. A job meant for the night would wait in the terminal with
// no sign of that. Scripts are not warned, nor is a line that has "--".
func misplacedDetach(call *command.Call, o *job.Options) error {
	if o.Detach || !slices.Contains(call.Rest, "--detach") || slices.Contains(call.Rest, "--") || !output.IsTerminal(os.Stderr) {
		return nil
	}
	return problem.WithHint(fmt.Errorf("--detach is passed to %s, so this job stays in the foreground", flags.Quote(call.Rest[0])),
		"options for every come before the command; if this one is the command's, put -- before the command")
}

func intendedCommand(root *command.Command, words []string) string {
	word, args := strings.ToLower(words[0]), words[1:]
	if root.Subcommand(word) != nil {
		return word
	}
	program := runner.Command{Words: []string{words[0], ""}}
	if program.Check() == nil {
		// Job ids are numbers, and kill takes no names.
		isID := func(arg string) bool { return strings.Trim(arg, "0123456789") == "" || word == "kill" && arg[0] != '-' }
		if len(args) > 0 && !slices.ContainsFunc(args, func(arg string) bool { return !isID(arg) }) {
			return otherNames[word]
		}
		return ""
	}
	if name, ok := otherNames[word]; ok {
		return name
	}
	for _, c := range root.Subcommands {
		if !c.LinkOnly && flags.Resembles(word, c.Name) && flags.Resembles(c.Name, word) {
			return c.Name
		}
	}
	return ""
}
