// Package jobs is the commands that manage detached jobs.
package jobs

import (
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// options is what a command about detached jobs is asked for.
type options struct {
	ids          []int
	json, follow bool
}

// Commands returns the commands that manage detached jobs.
func Commands() []*command.Command {
	return []*command.Command{
		newCommand(command.Command{Name: "list", Summary: "show the detached jobs", Help: `every list shows the detached jobs, and changes nothing.

Usage:
  every list [--json]`},
			[]flags.Option[options]{
				{Name: "json", Help: "one JSON object a job",
					Set: func(r *options, _ string) error { r.json = true; return nil }},
			}, detach.NoIDs, listJobs),
		newCommand(command.Command{Name: "logs", Summary: "print a job's output", Operands: flags.Job, Help: `every logs prints a detached job's output. The newest 16 MiB at least are kept.

Usage:
  every logs [-f] ID`},
			[]flags.Option[options]{
				{Name: "follow", Short: 'f', Help: "go on printing until the job ends",
					Set: func(r *options, _ string) error { r.follow = true; return nil }},
			}, detach.OneID, printLog),
		newCommand(command.Command{Name: "wait", Summary: "wait for a job, and exit with its status", Operands: flags.Job, Help: `every wait waits for a detached job to end, and exits with its status:
125 if it was cancelled or lost.

Usage:
  every wait ID`},
			nil, detach.OneID, waitForJob),
		newCommand(command.Command{Name: "cancel", Summary: "cancel jobs", Operands: flags.Job, Help: `every cancel cancels detached jobs, and returns once their runs have stopped.

Usage:
  every cancel ID...`},
			nil, detach.SomeIDs, cancelJobs),
		newCommand(command.Command{Name: "resume", Summary: "start the keeper, as after a reboot", Help: `every resume starts the keeper if detached jobs are waiting, as after a reboot.
Overdue jobs follow their --missed.

Usage:
  every resume`},
			nil, detach.NoIDs, resumeJobs),
		newCommand(command.Command{Name: "clean", Summary: "delete the jobs that have ended", Help: `every clean deletes the detached jobs that have finished, and their logs.

Usage:
  every clean`},
			nil, detach.NoIDs, cleanJobs),
		newKeeper(),
	}
}

// newCommand returns a command that calls act, unless there has never been a job.
func newCommand(c command.Command, rows []flags.Option[options], takes detach.Arity,
	act func(*output.Console, *spool.Spool, *options) (exit.Status, error),
) *command.Command {
	name := "every " + c.Name
	run := func(call *command.Call, o *options) (status exit.Status, err error) {
		o.ids, err = detach.ReadIDs(name, takes, call.Args())
		if err != nil {
			return status, err
		}
		store, err := detach.OpenSpool(o.ids)
		if store == nil {
			return status, err
		}
		defer store.Close()
		return act(call.Console, store, o)
	}
	return command.New(c, command.Spec[options]{Table: flags.Table[options]{Command: name, Options: rows}, Run: run})
}

// printLog is every logs.
func printLog(console *output.Console, store *spool.Spool, request *options) (exit.Status, error) {
	id := request.ids[0]
	log, notes := store.Tail(id, spool.Output), store.Tail(id, spool.Notes)
	defer log.Close()
	defer notes.Close()
	log.Skipped = func() { console.Say("earlier output has been dropped, to keep the log small") }
	buf := make([]byte, 128<<10)
	catchUp := func() error {
		if _, err := io.CopyBuffer(console.Stdout(), log, buf); err != nil {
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
		return exit.Status{}, err
	case r == nil:
		return exit.Status{Signal: syscall.SIGPIPE}, nil
	case r.LogError != "":
		console.Warn(fmt.Errorf("some output of job %d could not be logged: %s", id, r.LogError))
	}
	return exit.Status{}, nil
}

// waitForJob is every wait.
func waitForJob(console *output.Console, store *spool.Spool, request *options) (exit.Status, error) {
	r, err := store.Await(request.ids[0], nil, nil)
	if err != nil {
		return exit.Status{}, err
	}
	if r.Reason != "" {
		console.Error(fmt.Errorf("job %d %s: %s", r.ID, detach.Fate(r), r.Reason))
	} else if r.State == spool.Cancelled {
		console.Error(fmt.Errorf("job %d %s", r.ID, detach.Fate(r)))
	}
	return exit.Status{Code: r.Exit}, nil
}

// cancelJobs is every cancel.
func cancelJobs(console *output.Console, store *spool.Spool, request *options) (exit.Status, error) {
	if !detach.CancelAll(console, store, request.ids, true) {
		return exit.Status{Code: runner.StatusError}, nil
	}
	return exit.Status{}, nil
}

// resumeJobs is every resume.
func resumeJobs(console *output.Console, store *spool.Spool, _ *options) (exit.Status, error) {
	records, err := detach.ReadJobs(console, store)
	if err == nil {
		err = store.Resume(records)
	}
	if err != nil {
		return exit.Status{}, err
	}
	return exit.Status{}, nil
}

// cleanJobs is every clean.
func cleanJobs(console *output.Console, store *spool.Spool, _ *options) (exit.Status, error) {
	records, err := detach.ReadJobs(console, store)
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
		return exit.Status{}, err
	}
	return exit.Status{}, nil
}
