package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// atLinkedAs returns the command about detached jobs that the binary is under
// this name, or nil.
func atLinkedAs(name string) command {
	switch name {
	case "at":
		return atCommand
	case "atq":
		return atqCommand
	case "atrm":
		return atrmCommand
	case "batch":
		return batchCommand
	case spool.KeeperName:
		return keeperCommand
	}
	return nil
}

// detachedSubcommand returns the subcommand about detached jobs that word names,
// or nil.
func detachedSubcommand(word string) command {
	switch word {
	case "at":
		return atCommand
	case "list":
		return jobsCommand(&listGrammar, noIDs, listJobs)
	case "logs":
		return jobsCommand(&logsGrammar, oneID, printLog)
	case "wait":
		return jobsCommand(&waitGrammar, oneID, waitForJob)
	case "cancel":
		return jobsCommand(&cancelGrammar, someIDs, cancelJobs)
	case "resume":
		return jobsCommand(&resumeGrammar, noIDs, resumeJobs)
	case "clean":
		return jobsCommand(&cleanGrammar, noIDs, cleanJobs)
	}
	return nil
}

// detach is --detach.
func detach(console *output.Console, s *spec.Spec, job *runner.Job, now time.Time) exit {
	r := spool.NewRecord(s, job, now)
	sig, err := submit(r, os.Environ(), nil, func() {
		console.Print(fmt.Sprintln(r.ID))
		due := when.Describe(r.Due, now)
		switch {
		case !r.Deadline.IsZero() && !r.Due.Before(r.Deadline):
			console.Warn(fmt.Errorf("job %d will not run: its first due time, %s, is not before its deadline", r.ID, due))
		case job.Schedule.Kind == runner.Once:
			console.Say(fmt.Sprintf("job %d runs %s", r.ID, due))
		default:
			console.Say(fmt.Sprintf("job %d first runs %s", r.ID, due))
		}
	})
	if err != nil {
		return fail(console, err)
	}
	return exit{signal: sig}
}

// submit stores a job that runs where we do, and then calls announce. A signal
// is held back for a moment, so that it leaves no job that nobody was told of.
func submit(r *spool.Record, env []string, script []byte, announce func()) (held syscall.Signal, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("cannot find the working directory: %w", cmp.Or(errors.Unwrap(err), err))
	}
	r.Dir, r.Umask = spool.Text(dir), syscall.Umask(0o077)
	path, err := spool.Path()
	if err != nil {
		return 0, err
	}
	store, err := spool.Create(path)
	if err != nil {
		return 0, err
	}
	defer store.Close()

	signals, done := make(chan os.Signal, 1), make(chan error, 1)
	notifyEnding(signals)
	defer signal.Stop(signals)
	go func() {
		err := store.Submit(r, env, script)
		if err == nil {
			announce()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return 0, err
	case sig := <-signals:
		select {
		case err = <-done:
		case <-time.After(submitPatience):
		}
		return sig.(syscall.Signal), err
	}
}

// submitPatience is how long a signal waits for a submission.
const submitPatience = 2 * time.Second
