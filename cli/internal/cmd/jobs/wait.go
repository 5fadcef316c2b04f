package jobs

import (
	"cmp"
	"fmt"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
)

func newWait() *command.Command {
	return command.New(command.Command{
		Name: "wait", Summary: "wait for jobs, and exit with their status", Operands: flags.Job, Footer: jobHelp,
		Help: `every wait waits for detached jobs to end. It exits with the status of the first
named that did not end in 0, which is 125 if that was cancelled or lost.

Usage:
  every wait JOB...`,
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every wait"}, Run: runWait})
}

func runWait(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	store, err := openForJobs(call)
	if err != nil {
		return exit.Status{}, err
	}
	defer store.Close()
	records, errs := store.Find(call.Args()...)
	if err := detach.Join(errs...); err != nil {
		return exit.Status{}, err
	}
	var status exit.Status
	for _, r := range records {
		code := waitFor(call.Console, store, r)
		status.Code = cmp.Or(status.Code, code)
	}
	return status, nil
}

// waitFor returns a job's status once it has ended, and prints the reason if there is one.
func waitFor(console *output.Console, store *client.Client, r *spool.Record) int {
	if !r.Finished() {
		var err error
		r, err = store.Await(r.ID, nil)
		if err != nil {
			console.Error(err)
			return exit.For(err).Code
		}
	}
	switch {
	case r.Reason != "":
		console.Error(fmt.Errorf("job %d %s: %s", r.ID, client.Fate(r), r.Reason))
	case r.State == spool.Cancelled:
		console.Error(fmt.Errorf("job %d %s", r.ID, client.Fate(r)))
	}
	return r.Exit
}
