// Package detach is what the commands share about detached jobs: storing them,
// finding them and cancelling them.
package detach

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/sys"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// Job is --detach.
func Job(console *output.Console, _ *job.Options, d *job.Definition, now time.Time) (exit.Status, error) {
	r := spool.NewRecord(d, now)
	sig, err := Submit(r, os.Environ(), nil, func() {
		console.Print(fmt.Sprintln(r.ID))
		due := when.Describe(r.Due, now)
		switch {
		case !r.Deadline.IsZero() && !r.Due.Before(r.Deadline):
			console.Warn(fmt.Errorf("job %d will not run: its first due time, %s, is not before its deadline", r.ID, due))
		case d.Schedule.Kind == runner.Once:
			console.Say(fmt.Sprintf("job %d runs %s", r.ID, due))
		default:
			console.Say(fmt.Sprintf("job %d first runs %s", r.ID, due))
		}
	})
	return exit.Status{Signal: sig}, err
}

// Submit stores a job that runs where we do, and then calls announce. A signal
// is held back for a moment, so that it leaves no job that nobody was told of.
func Submit(r *spool.Record, env []string, script []byte, announce func()) (held syscall.Signal, err error) {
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
	sys.NotifyEnding(signals)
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
		case <-time.After(submitTimeout):
		}
		return sig.(syscall.Signal), err
	}
}

// submitTimeout is how long a signal waits for a submission.
const submitTimeout = 2 * time.Second
