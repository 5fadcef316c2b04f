package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unicode"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
)

// atRequest is what the options of at(1) ask for.
type atRequest struct {
	settings    []flags.Setting // those that are every's own
	mode        rune            // 'l', 'r' or 'c'; 0 to schedule a job
	file, stamp *string
	queue       string

	mail, verbose, help, version bool
}

// atError is the exit status of any error.
const atError = 1

var atGrammar = flags.Grammar[atRequest]{
	Command: "every at", Getopt: true,
	Intro: `every at runs a script once, later, and stands in for at(1). It needs no daemon.

Examples:
  echo ./backup | every at now + 2 hours
  every at 17:00 -- make deploy
  every at --dry-run teatime tomorrow

Usage:
  every at [options] TIME...                  the script is stdin, or -f FILE
  every at [options] TIME... -- COMMAND...
  every at -l [ID...] | -r ID... | -c ID...`,
	Outro: "The output goes to the job's log: see every list and every logs.",
	Options: []flags.Option[atRequest]{
		{Group: "Options",
			Name: "f", Short: 'f', Value: "FILE", Single: true, Help: "read the script from FILE",
			Set: func(a *atRequest, v string) error { a.file = &v; return nil }},
		{Name: "t", Short: 't', Value: "STAMP", Single: true, Help: "run at [[CC]YY]MMDDhhmm[.ss], in place of TIME",
			Set: func(a *atRequest, v string) error { a.stamp = &v; return nil }},
		{Name: "q", Short: 'q', Value: "QUEUE", Help: "use or list this queue, a letter (default a)",
			Set: (*atRequest).setQueue},
		{Name: "m", Short: 'm', Help: "also mail the output, through sendmail",
			Set: func(a *atRequest, _ string) error { a.mail = true; return nil }},
		{Name: "M", Short: 'M', Help: "send no mail (the default)",
			Set: func(a *atRequest, _ string) error { a.mail = false; return nil }},
		{Name: "v", Short: 'v', Help: "show the time before reading the script",
			Set: func(a *atRequest, _ string) error { a.verbose = true; return nil }},
		{Name: "l", Short: 'l', Help: "list the jobs that have not finished, as atq does",
			Set: func(a *atRequest, _ string) error { return a.setMode('l') }},
		{Name: "r", Short: 'r', Help: "cancel jobs, as atrm does",
			Set: func(a *atRequest, _ string) error { return a.setMode('r') }},
		{Name: "d", Short: 'd', Help: "the same as -r",
			Set: func(a *atRequest, _ string) error { return a.setMode('r') }},
		{Name: "c", Short: 'c', Help: "print jobs as shell scripts",
			Set: func(a *atRequest, _ string) error { return a.setMode('c') }},
		{Name: "tz", Value: "ZONE", Help: "the time zone for TIME, STAMP and the list",
			Set: func(a *atRequest, v string) error { return a.set("tz", v) }},
		{Name: "dry-run", Help: "print the due time, and store nothing",
			Set: func(a *atRequest, _ string) error { return a.set("dry-run", "") }},
		{Name: "now", Value: "RFC3339", Help: "make the dry run as of this instant",
			Set: func(a *atRequest, v string) error { return a.set("now", v) }},
		{Name: "help", Short: 'h', Help: "print this help",
			Set: func(a *atRequest, _ string) error { a.help = true; return nil }},
		{Name: "version", Short: 'V', Help: "print the version, on stderr",
			Set: func(a *atRequest, _ string) error { a.version = true; return nil }},
	},
}

// atRefused are the options of at(1) that we know, and do not have.
var atRefused = []flags.Option[atRequest]{
	{Name: "b", Short: 'b', Set: func(*atRequest, string) error { return noBatch() }},
	{Name: "u", Short: 'u', Value: "USER", Optional: true, Set: func(*atRequest, string) error {
		return problem.WithHint(errors.New("mail to another user is not supported"), "pipe the output to mail in the script")
	}},
	{Name: "o", Short: 'o', Value: "FORMAT", Optional: true, Set: func(*atRequest, string) error {
		return problem.WithHint(errors.New("a time format is not supported"), "every list --json gives RFC 3339 times")
	}},
}

func noBatch() error {
	return problem.WithHint(errors.New("batch is not supported"), "every at now runs a job at once, whatever the load")
}

func (a *atRequest) set(name, value string) error {
	a.settings = append(a.settings, flags.Setting{Name: name, Value: value})
	return nil
}

func (a *atRequest) setMode(mode rune) error {
	if a.mode != 0 && a.mode != mode {
		return fmt.Errorf("it cannot be used with -%c", a.mode)
	}
	a.mode = mode
	return nil
}

func (a *atRequest) setQueue(value string) error {
	if len(value) != 1 || value != runningQueue && (value[0] > unicode.MaxASCII || !unicode.IsLetter(rune(value[0]))) {
		return problem.WithHint(fmt.Errorf("invalid queue %q", value), "a queue is one letter")
	}
	a.queue = value
	return nil
}

// atCommand is every at.
func atCommand(console *output.Console, args []string) exit { return runAt(console, 0, args) }

func atqCommand(console *output.Console, args []string) exit { return runAt(console, 'l', args) }

func atrmCommand(console *output.Console, args []string) exit { return runAt(console, 'r', args) }

func batchCommand(console *output.Console, _ []string) exit {
	console.Error(noBatch())
	return exit{status: atError}
}

func runAt(console *output.Console, mode rune, args []string) exit {
	a := atRequest{mode: mode}
	grammar := atGrammar
	grammar.Options = slices.Concat(grammar.Options, atRefused)
	settings, operands, rest, err := grammar.ScanAll(args)
	if err == nil {
		err = grammar.Bind(&a, settings)
	}
	var end exit
	switch {
	case err != nil:
	case a.help:
		return printHelp(console, &atGrammar)
	case a.version:
		return printVersion(output.NewConsole(os.Stderr, os.Stderr))
	case a.mode != 0:
		end, err = a.manage(console, settings, append(operands, flags.Operands(rest)...))
	case a.queue == runningQueue:
		err = problem.WithHint(fmt.Errorf("-q: invalid queue %q", a.queue), "that is where running jobs are listed")
	default:
		end, err = a.schedule(console, operands, rest)
	}
	if err != nil {
		console.Error(err)
		return exit{status: atError}
	}
	return end
}
