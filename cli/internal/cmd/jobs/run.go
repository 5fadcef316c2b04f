package jobs

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/sys"
	"github.com/every/every/runner"
)

func newRun() *command.Command {
	return command.New(command.Command{
		Name: "run", Summary: "run a job now, and print its output", Operands: flags.LiveJob, Footer: jobHelp,
		Help: `every run gives a detached job one run now, in its own folder and environment,
even if it is paused. The run counts towards --count, and uses up a single run.

It prints what the log gets of the run, and exits with the run's status: 125 if
that never starts, is stopped or is lost. Ctrl-C leaves the run going.

Usage:
  every run JOB`,
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every run"}, Run: runNow})
}

func runNow(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	store, r, err := openOnlyJob(call, "every run")
	if err != nil {
		return exit.Status{}, err
	}
	signals := make(chan os.Signal, 1)
	sys.NotifyEnding(signals)
	defer signal.Stop(signals)

	// The work is on its own goroutine, so that a stuck reader cannot hold up a signal.
	type result struct {
		status exit.Status
		err    error
	}
	done := make(chan result, 1)
	go func() {
		defer store.Close()
		status, err := runAndFollow(call.Console, store, r.ID)
		done <- result{status, err}
	}()
	select {
	case ended := <-done:
		return ended.status, ended.err
	case sig := <-signals:
		if sig == syscall.SIGINT && output.IsTerminal(os.Stderr) {
			fmt.Fprintf(os.Stderr, "\nevery: the run goes on; every logs %d --last -f follows it\n", r.ID)
		}
		return exit.Status{Signal: sig.(syscall.Signal)}, nil
	}
}

func runAndFollow(console *output.Console, store *client.Client, id int) (exit.Status, error) {
	number, err := store.RunNow(id)
	if err != nil {
		return exit.Status{}, err
	}
	if output.IsTerminal(os.Stderr) {
		explainSlowStart(console, store, id, number)
	}
	run, status, err := copyLog(console, store, id, client.Selection{Run: number, Expected: true}, true)
	switch {
	case err != nil, status.Signal != 0, console.Err() != nil:
		return status, err
	case run.State == journal.Stopped:
		return status, fmt.Errorf("run %d of job %d was stopped", number, id)
	case !run.HasExit():
		return status, problem.WithHint(fmt.Errorf("run %d of job %d was lost", number, id), "the keeper died, so the run may or may not have done its work")
	case run.Group == 0 && run.Exit == runner.StatusError:
		return exit.Status{Code: run.Exit}, whyJobFailed(store, id)
	}
	return exit.Status{Code: run.Exit}, nil
}

// slowStart is how long a run may take to start before we say what it waits for.
const slowStart = 2 * time.Second

// explainSlowStart returns when a run has started, or else after saying why it has not.
func explainSlowStart(console *output.Console, store *client.Client, id, number int) {
	timeout, cancel := context.WithTimeout(context.Background(), slowStart)
	defer cancel()
	var latest *spool.Record
	ended, err := store.Follow(id, timeout.Done(), func(r *spool.Record) (bool, error) {
		latest = r
		return r.Progress.Runs >= number, nil
	})
	if ended != nil || err != nil { // copyLog meets the same error
		return
	}
	reason := "has not started yet; the keeper puts runs off while the disk is full"
	switch {
	case latest.State == spool.Running:
		reason = "waits for a run that is in progress"
	case len(latest.After) > 0 && latest.Progress.Runs == 0:
		reason = "waits for the job that it replaces to stop"
	}
	console.Say(fmt.Sprintf("run %d of job %d %s", number, id, reason))
}

// whyJobFailed returns the reason for a job's end, if it has one. What keeps every
// run from starting, as when the job's folder has gone, is in no run's output.
func whyJobFailed(store *client.Client, id int) error {
	r, err := store.Status(id)
	if err != nil || r.Reason == "" {
		return err
	}
	return fmt.Errorf("job %d %s: %s", id, client.Fate(r), r.Reason)
}
