package run

import (
	"errors"
	"slices"
	"strings"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/runner"
)

// otherNames maps the names that other tools give a command to ours.
var otherNames = map[string]string{
	"kill": "cancel", "stop": "cancel", "rm": "cancel", "remove": "cancel", "delete": "cancel",
	"log": "logs", "tail": "logs", "follow": "logs", "jobs": "list", "ls": "list", "ps": "list",
	"start": "resume", "unpause": "resume", "info": "show", "inspect": "show", "trigger": "run", "prune": "clean",
}

// suggestCommand gives err a better hint, if it says that a schedule is missing
// and the words were more likely meant for one of our commands.
func suggestCommand(call *command.Call, err error) error {
	words := call.Args()
	if !errors.Is(err, job.ErrNoSchedule) || len(words) == 0 {
		return err
	}
	meant := intendedCommand(call.App.Root, words)
	if meant == "" {
		return err
	}
	line := slices.Concat([]string{"every", meant}, call.Settings.Words(), words[1:])
	return problem.WithHint(err, "did you mean "+flags.Quote(line...)+"?")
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
