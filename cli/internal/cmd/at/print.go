package at

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// printScripts is at -c. It prints as many of the jobs as it can.
func printScripts(console *output.Console, store *client.Client, ids []int) error {
	var errs []error
	for _, id := range ids {
		script, err := asScript(store, id)
		console.Print(script)
		errs = append(errs, err)
	}
	return detach.Join(errs...)
}

// asScript returns a script that does what one run of the job does.
func asScript(store *client.Client, id int) (string, error) {
	r, err := store.Status(id)
	if err != nil {
		return "", err
	}
	env, err := store.Environ(r)
	if err != nil {
		return "", err
	}
	body, err := scriptBody(store, r, env)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "#!/bin/sh\numask %03o\n", r.Umask)
	variable := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		if variable.MatchString(name) {
			fmt.Fprintf(&text, "%s=%s; export %[1]s\n", name, flags.Quote(value))
		}
	}
	fmt.Fprintf(&text, "cd %s || exit 1\n%s\n", flags.Quote(string(r.Dir)), body)
	return text.String(), nil
}

// scriptBody returns the job's command as lines for sh.
func scriptBody(store *client.Client, r *spool.Record, env []string) (string, error) {
	words, err := store.Command(r)
	if err != nil {
		return "", err
	}
	if r.Script {
		return words[0], nil
	}
	d, err := store.Definition(r)
	switch {
	case err != nil:
		return "", err
	case d.User != "":
		return "", fmt.Errorf("job %d runs nothing: its line is for the user %s", r.ID, d.User)
	case d.Command.Shell != nil:
		return flags.Quote(slices.Concat(d.Command.Shell, []string{"-c", strings.Join(words, " ")})...), nil
	case len(words) == 1 && !isProgram(words[0], string(r.Dir), env):
		return words[0], nil
	}
	return flags.Quote(words...), nil
}

// isProgram reports whether word names a program that can be run from dir with
// env. Empty values mean ours.
func isProgram(word, dir string, env []string) bool {
	// With an argument, the word cannot be taken for a shell line.
	command := runner.Command{Words: []string{word, "argument"}, Dir: dir, Env: env}
	return command.Check() == nil
}
