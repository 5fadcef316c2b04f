// Package at is every at and the links at, atq, atrm and batch, which stand in
// for at(1).
package at

import (
	"errors"
	"fmt"
	"os"
	"unicode"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
)

// options is what the options of at(1) ask for.
type options struct {
	settings    flags.Settings // those that are every's own
	mode        rune           // 'l', 'r' or 'c'; 0 to schedule a job
	file, stamp *string
	queue       string

	mail, verbose bool
}

// atError is the exit status of any error.
const atError = 1

const help = `every at runs a script once, later, and stands in for at(1). It needs no daemon.

Examples:
  echo ./backup | every at now + 2 hours
  every at 17:00 -- make deploy
  every at --dry-run teatime tomorrow

Usage:
  every at [options] TIME...                  the script is stdin, or -f FILE
  every at [options] TIME... -- COMMAND...
  every at -l [ID...] | -r ID... | -c ID...`

var table = flags.Table[options]{
	Command: "every at", Getopt: true,
	Options: []flags.Option[options]{
		{Name: "f", Short: 'f', Value: "FILE", Kind: flags.File, Single: true, Help: "read the script from FILE",
			Set: func(a *options, v string) error { a.file = &v; return nil }},
		{Name: "t", Short: 't', Value: "STAMP", Single: true, Help: "run at [[CC]YY]MMDDhhmm[.ss], in place of TIME",
			Set: func(a *options, v string) error { a.stamp = &v; return nil }},
		{Name: "q", Short: 'q', Value: "QUEUE", Help: "use or list this queue, a letter (default a)",
			Set: (*options).setQueue},
		{Name: "m", Short: 'm', Help: "also mail the output, through sendmail",
			Set: func(a *options, _ string) error { a.mail = true; return nil }},
		{Name: "M", Short: 'M', Help: "send no mail (the default)",
			Set: func(a *options, _ string) error { a.mail = false; return nil }},
		{Name: "v", Short: 'v', Help: "show the time before reading the script",
			Set: func(a *options, _ string) error { a.verbose = true; return nil }},
		{Name: "l", Short: 'l', Help: "list the jobs that have not finished, as atq does",
			Set: func(a *options, _ string) error { return a.setMode('l') }},
		{Name: "r", Short: 'r', Help: "cancel jobs, as atrm does",
			Set: func(a *options, _ string) error { return a.setMode('r') }},
		{Name: "d", Short: 'd', Help: "the same as -r",
			Set: func(a *options, _ string) error { return a.setMode('r') }},
		{Name: "c", Short: 'c', Help: "print jobs as shell scripts",
			Set: func(a *options, _ string) error { return a.setMode('c') }},
		{Name: "tz", Value: "ZONE", Kind: flags.Zone, Help: "the time zone for TIME, STAMP and the list",
			Set: func(a *options, v string) error { return a.set("tz", v) }},
		{Name: "dry-run", Help: "print the due time, and store nothing",
			Set: func(a *options, _ string) error { return a.set("dry-run", "") }},
		{Name: "now", Value: "RFC3339", Help: "make the dry run as of this instant",
			Set: func(a *options, v string) error { return a.set("now", v) }},
		{Name: "help", Short: 'h', Help: "print this help"},
		{Name: "version", Short: 'V', Help: "print the version, on stderr"},
		// These are options of at(1) that we know, and do not have.
		{Name: "b", Short: 'b', Hidden: true, Set: func(*options, string) error { return noBatch() }},
		{Name: "u", Short: 'u', Hidden: true, Value: "USER", Optional: true, Set: func(*options, string) error {
			return problem.WithHint(errors.New("mail to another user is not supported"), "pipe the output to mail in the script")
		}},
		{Name: "o", Short: 'o', Hidden: true, Value: "FORMAT", Optional: true, Set: func(*options, string) error {
			return problem.WithHint(errors.New("a time format is not supported"), "every list --json gives RFC 3339 times")
		}},
	},
}

func noBatch() error {
	return problem.WithHint(errors.New("batch is not supported"), "every at now runs a job at once, whatever the load")
}

func (a *options) set(name, value string) error {
	a.settings = append(a.settings, flags.Setting{Name: name, Value: value})
	return nil
}

func (a *options) setMode(mode rune) error {
	if a.mode != 0 && a.mode != mode {
		return fmt.Errorf("it cannot be used with -%c", a.mode)
	}
	a.mode = mode
	return nil
}

func (a *options) setQueue(value string) error {
	if len(value) != 1 || value != runningQueue && (value[0] > unicode.MaxASCII || !unicode.IsLetter(rune(value[0]))) {
		return problem.WithHint(fmt.Errorf("invalid queue %q", value), "a queue is one letter")
	}
	a.queue = value
	return nil
}

// Commands returns every at, and the commands that are only links.
func Commands() []*command.Command {
	return []*command.Command{
		newCommand(command.Command{Name: "at", Summary: "run a script once, later, with the options of at(1)", Operands: flags.Time}, 0),
		newCommand(command.Command{Name: "atq", LinkOnly: true, Operands: flags.Job}, 'l'),
		newCommand(command.Command{Name: "atrm", LinkOnly: true, Operands: flags.Job}, 'r'),
		newCommand(command.Command{Name: "batch", LinkOnly: true}, 'b'),
	}
}

func newCommand(c command.Command, mode rune) *command.Command {
	c.Links, c.ErrorCode = []string{c.Name}, atError
	c.Help, c.Footer = help, "The output goes to the job's log: see every list and every logs."
	return command.New(c, command.Spec[options]{
		Table: table, Run: run,
		Defaults: func(a *options) error { a.mode = mode; return nil },
	})
}

func run(call *command.Call, a *options) (exit.Status, error) {
	switch {
	case a.mode == 'b':
		return exit.Status{}, noBatch()
	case call.Settings.Has("version"):
		fmt.Fprint(os.Stderr, call.App.Version())
		return exit.Status{}, nil
	case a.mode != 0:
		return a.manage(call.Console, call.Settings, call.Args())
	case a.queue == runningQueue:
		return exit.Status{}, problem.WithHint(fmt.Errorf("-q: invalid queue %q", a.queue), "that is where running jobs are listed")
	}
	return a.schedule(call.Console, call.Operands, call.Rest)
}
