package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// jobsRequest is what a subcommand about detached jobs is asked for.
type jobsRequest struct {
	ids                []int
	json, follow, help bool
}

var jobsHelp = flags.Option[jobsRequest]{Name: "help", Short: 'h', Help: "print this help",
	Set: func(r *jobsRequest, _ string) error { r.help = true; return nil }}

// onlyHelp is the options of a subcommand that has no others.
var onlyHelp = []flags.Option[jobsRequest]{{Group: "Options",
	Name: "help", Short: 'h', Help: "print this help",
	Set: func(r *jobsRequest, _ string) error { r.help = true; return nil }}}

var logsGrammar = flags.Grammar[jobsRequest]{
	Command: "every logs",
	Intro: `every logs prints a detached job's output. The newest 16 MiB at least are kept.

Usage:
  every logs [-f] ID`,
	Options: []flags.Option[jobsRequest]{
		{Group: "Options",
			Name: "follow", Short: 'f', Help: "go on printing until the job ends",
			Set: func(r *jobsRequest, _ string) error { r.follow = true; return nil }},
		jobsHelp,
	},
}

var waitGrammar = flags.Grammar[jobsRequest]{
	Command: "every wait", Options: onlyHelp,
	Intro: `every wait waits for a detached job to end, and exits with its status:
125 if it was cancelled or lost.

Usage:
  every wait ID`,
}

var cancelGrammar = flags.Grammar[jobsRequest]{
	Command: "every cancel", Options: onlyHelp,
	Intro: `every cancel cancels detached jobs, and returns once their runs have stopped.

Usage:
  every cancel ID...`,
}

var resumeGrammar = flags.Grammar[jobsRequest]{
	Command: "every resume", Options: onlyHelp,
	Intro: `every resume starts the keeper if detached jobs are waiting, as after a reboot.
Overdue jobs follow their --missed.

Usage:
  every resume`,
}

var cleanGrammar = flags.Grammar[jobsRequest]{
	Command: "every clean", Options: onlyHelp,
	Intro: `every clean deletes the detached jobs that have finished, and their logs.

Usage:
  every clean`,
}

// An arity is how many job ids a subcommand takes.
type arity int

const (
	noIDs arity = iota
	oneID
	someIDs
)

// jobsCommand returns the command that reads its arguments and calls act, unless
// there has never been a job.
func jobsCommand(grammar *flags.Grammar[jobsRequest], takes arity, act func(*output.Console, *spool.Spool, *jobsRequest) exit) command {
	return func(console *output.Console, args []string) exit {
		var request jobsRequest
		settings, operands, rest, err := grammar.ScanAll(args)
		if err == nil {
			err = grammar.Bind(&request, settings)
		}
		if err == nil && request.help {
			return printHelp(console, grammar)
		}
		if err == nil {
			request.ids, err = readIDs(grammar.Command, takes, append(operands, flags.Operands(rest)...))
		}
		if err != nil {
			return fail(console, err)
		}
		store, err := openSpool(request.ids)
		switch {
		case err != nil:
			return fail(console, err)
		case store == nil:
			return exit{}
		}
		defer store.Close()
		return act(console, store, &request)
	}
}

func readIDs(command string, takes arity, words []string) ([]int, error) {
	switch {
	case takes == noIDs && len(words) > 0:
		return nil, fmt.Errorf("%s takes no arguments, and was given %q", command, words[0])
	case takes != noIDs && len(words) == 0:
		return nil, problem.WithHint(errors.New("a job id is missing"), "every list shows the jobs")
	case takes == oneID && len(words) > 1:
		return nil, fmt.Errorf("%s takes one job id, and was also given %q", command, words[1])
	}
	ids := make([]int, len(words))
	for i, word := range words {
		var err error
		if ids[i], err = strconv.Atoi(strings.TrimSpace(word)); err != nil || ids[i] < 1 {
			return nil, problem.WithHint(fmt.Errorf("invalid job id %q", word), "an id is a number; every list shows the jobs")
		}
	}
	return ids, nil
}

// openSpool returns nil if there is no state folder, and no job is wanted of it.
func openSpool(wanted []int) (*spool.Spool, error) {
	path, err := spool.Path()
	if err != nil {
		return nil, err
	}
	store, err := spool.Open(path)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return store, err
	case len(wanted) > 0:
		return nil, spool.NoJob(wanted[0])
	}
	return nil, nil
}

// readJobs returns every job that can be read, and warns of the others.
func readJobs(console *output.Console, store *spool.Spool) ([]*spool.Record, error) {
	records, unreadable, err := store.List()
	for _, err := range unreadable {
		console.Warn(err)
	}
	return records, err
}

// printLog is every logs.
func printLog(console *output.Console, store *spool.Spool, request *jobsRequest) exit {
	id := request.ids[0]
	log, notes := store.Tail(id, spool.Output), store.Tail(id, spool.Notes)
	defer log.Close()
	defer notes.Close()
	log.Skipped = func() { console.Say("earlier output has been dropped, to keep the log small") }
	buf := make([]byte, 128<<10)
	catchUp := func() error {
		if _, err := io.CopyBuffer(printTo{console}, log, buf); err != nil {
			return err
		}
		_, err := io.Copy(os.Stderr, notes)
		return err
	}
	r, err := store.Status(id)
	switch {
	case err != nil:
	case request.follow:
		console.WatchReader()
		r, err = store.Await(id, console.Broken(), catchUp)
	default:
		err = catchUp()
	}
	switch {
	case console.Err() != nil: // Main knows what to make of it
	case err != nil:
		return fail(console, err)
	case r == nil:
		return exit{signal: syscall.SIGPIPE}
	case r.LogError != "":
		console.Warn(fmt.Errorf("some output of job %d could not be logged: %s", id, r.LogError))
	}
	return exit{}
}

// printTo is a console's stdout as a writer.
type printTo struct{ console *output.Console }

func (p printTo) Write(data []byte) (int, error) {
	p.console.Print(string(data))
	return len(data), p.console.Err()
}

// waitForJob is every wait.
func waitForJob(console *output.Console, store *spool.Spool, request *jobsRequest) exit {
	r, err := store.Await(request.ids[0], nil, nil)
	if err != nil {
		return fail(console, err)
	}
	if r.Reason != "" {
		console.Error(fmt.Errorf("job %d %s: %s", r.ID, fate(r), r.Reason))
	} else if r.State == spool.Cancelled {
		console.Error(fmt.Errorf("job %d %s", r.ID, fate(r)))
	}
	return exit{status: r.Exit}
}

// fate completes a sentence that begins with a finished job.
func fate(r *spool.Record) string {
	switch r.State {
	case spool.Done:
		return "is done"
	case spool.Failed:
		return "failed"
	}
	return "was " + string(r.State)
}

// cancelJobs is every cancel.
func cancelJobs(console *output.Console, store *spool.Spool, request *jobsRequest) exit {
	if !cancelAll(console, store, request.ids, true) {
		return exit{status: runner.StatusError}
	}
	return exit{}
}

// cancelAll cancels as many of the jobs as it can, and reports whether that was
// all. With repeatable, one that was cancelled before is no error.
func cancelAll(console *output.Console, store *spool.Spool, ids []int, repeatable bool) bool {
	changed, failures := make([]bool, len(ids)), make([]error, len(ids))
	for i, id := range ids {
		changed[i], failures[i] = store.Cancel(id)
	}
	ok := true
	for i, id := range ids {
		err := failures[i]
		if err == nil {
			var r *spool.Record
			if r, err = store.Await(id, nil, nil); err == nil && (r.State != spool.Cancelled || !changed[i] && !repeatable) {
				err = fmt.Errorf("job %d has already finished: it %s", id, fate(r))
			}
		}
		if err != nil && (!changed[i] || !errors.Is(err, spool.ErrNoJob)) { // it may have been cleaned since
			console.Error(err)
			ok = false
		}
	}
	return ok
}

// resumeJobs is every resume.
func resumeJobs(console *output.Console, store *spool.Spool, _ *jobsRequest) exit {
	records, err := readJobs(console, store)
	if err == nil {
		err = store.Resume(records)
	}
	if err != nil {
		return fail(console, err)
	}
	return exit{}
}

// cleanJobs is every clean.
func cleanJobs(console *output.Console, store *spool.Spool, _ *jobsRequest) exit {
	records, err := readJobs(console, store)
	var finished []int
	for _, r := range records {
		if r.Finished() {
			finished = append(finished, r.ID)
		}
	}
	if len(finished) > 0 {
		err = store.Remove(finished)
	}
	if err != nil {
		return fail(console, err)
	}
	return exit{}
}
