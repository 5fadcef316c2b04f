package jobs

import (
	"fmt"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
)

type cancelOptions struct {
	all bool
}

func newCancel() *command.Command {
	return command.New(command.Command{
		Name: "cancel", Summary: "cancel jobs", Operands: flags.LiveJob, Footer: jobHelp,
		Help: `every cancel cancels detached jobs, and returns once their runs have stopped.

Usage:
  every cancel JOB...
  every cancel --all`,
	}, command.Spec[cancelOptions]{
		Table: flags.Table[cancelOptions]{Command: "every cancel", Options: []flags.Option[cancelOptions]{
			{Name: "all", Help: "cancel every job that has not ended",
				Set: func(o *cancelOptions, _ string) error { o.all = true; return nil }},
		}},
		Run: runCancel,
	})
}

func runCancel(call *command.Call, o *cancelOptions) (exit.Status, error) {
	switch {
	case o.all && len(call.Args()) > 0:
		return exit.Status{}, fmt.Errorf("--all cannot be used with a job: %q", call.Args()[0])
	case o.all:
		return exit.Status{}, cancelAll(call.Console)
	}
	return exit.Status{}, cancelNamed(call)
}

func cancelNamed(call *command.Call) error {
	store, err := openForJobs(call)
	if err != nil {
		return err
	}
	defer store.Close()
	records, errs := store.Find(call.Args()...)
	var ids []int
	for i, r := range records {
		if errs[i] == nil {
			ids = append(ids, r.ID)
		}
	}
	err = detach.Cancel(store, ids, func(state spool.State) bool { return state == spool.Cancelled })
	return detach.Join(append(errs, err)...)
}

func cancelAll(console *output.Console) error {
	store, err := detach.Open(console, nil)
	if store == nil {
		return err
	}
	defer store.Close()
	records, err := store.List()
	if err != nil {
		return err
	}
	var ids []int
	for _, r := range records {
		if !r.Finished() {
			ids = append(ids, r.ID)
		}
	}
	// A job that ends by itself in the meantime is as good as cancelled.
	return detach.Cancel(store, ids, func(spool.State) bool { return true })
}
