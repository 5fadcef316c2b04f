package jobs

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
)

func newClean() *command.Command {
	return command.New(command.Command{
		Name: "clean", Summary: "delete the jobs that have ended", Operands: flags.Job,
		Help: `every clean deletes detached jobs that have ended, with their logs and history.

Usage:
  every clean [JOB...]`,
		Footer: "JOB is an id, or a name, which means every job of that name that has ended.",
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every clean"}, Run: runClean})
}

func runClean(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	words := call.Args()
	store, err := detach.Open(call.Console, words)
	if store == nil {
		return exit.Status{}, err
	}
	defer store.Close()
	records, err := selectJobs(store, words)
	errs := []error{err}
	var finished []int
	for _, r := range records {
		switch {
		case r.Finished():
			finished = append(finished, r.ID)
		case slices.Contains(words, strconv.Itoa(r.ID)):
			errs = append(errs, problem.WithHint(fmt.Errorf("job %d has not ended", r.ID), fmt.Sprintf("every cancel %d ends it", r.ID)))
		case len(words) > 0:
			call.Console.Say(fmt.Sprintf("job %d has not ended, and is kept", r.ID))
		}
	}
	if len(finished) > 0 {
		errs = append(errs, store.Remove(finished))
	}
	return exit.Status{}, detach.Join(errs...)
}
