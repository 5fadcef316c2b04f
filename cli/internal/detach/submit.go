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
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/sys"
)

// signalDelay is how long a signal waits for a submission.
const signalDelay = 2 * time.Second

// A Submitter stores jobs that run in our working directory, with our umask.
type Submitter struct {
	*client.Client
	dir   string
	umask int
}

// NewRecord returns the record of a job that was defined as of now.
func (s *Submitter) NewRecord(d *job.Definition, now time.Time) *spool.Record {
	r := spool.NewRecord(d, now)
	r.Dir = spool.Text(s.dir)
	r.Umask = s.umask
	return r
}

// Submit creates the state folder if need be, and calls submit, which stores jobs
// and prints their ids. A signal that would end us is held back for a moment, so
// that it leaves no job that nobody was told of. It is then in the status.
func Submit(console *output.Console, submit func(*Submitter) error) (exit.Status, error) {
	s, err := newSubmitter(console)
	if err != nil {
		return exit.Status{}, err
	}
	signals := make(chan os.Signal, 1)
	sys.NotifyEnding(signals)
	defer signal.Stop(signals)
	done := make(chan error, 1)
	go func() {
		defer s.Close()
		done <- submit(s)
	}()
	select {
	case err := <-done:
		return exit.Status{}, err
	case sig := <-signals:
		select {
		case err = <-done:
		case <-time.After(signalDelay):
		}
		return exit.Status{Signal: sig.(syscall.Signal)}, err
	}
}

func newSubmitter(console *output.Console) (*Submitter, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", cmp.Or(errors.Unwrap(err), err))
	}
	path, err := spool.Path()
	if err != nil {
		return nil, err
	}
	umask := syscall.Umask(0o077)
	store, err := client.Create(path)
	if err != nil {
		return nil, err
	}
	store.Warn = console.Warn
	return &Submitter{Client: store, dir: dir, umask: umask}, nil
}
