// Package jobs is the commands that manage detached jobs.
package jobs

import (
	"errors"
	"fmt"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

// Commands returns the commands that manage detached jobs, in the order of the help.
func Commands() []*command.Command {
	return []*command.Command{
		newList(), newShow(), newHistory(), newLogs(),
		newRun(), newPause(), newResume(), newWait(), newCancel(), newClean(),
		newKeeper(),
	}
}

// jobHelp ends the help of each command that means one job by a JOB.
const jobHelp = `JOB is an id or a name. A name means the job of that name that has not ended,
or else the newest that has.`

func missingJob() error {
	return problem.WithHint(errors.New("a job's name or id is missing"), "every list shows the jobs")
}

// openOnlyJob returns the job of a command that takes one, and a client that the
// caller must close.
func openOnlyJob(call *command.Call, name string) (*client.Client, *spool.Record, error) {
	words := call.Args()
	switch {
	case len(words) == 0:
		return nil, nil, missingJob()
	case len(words) > 1:
		return nil, nil, fmt.Errorf("%s takes one job, and was also given %q", name, words[1])
	}
	return detach.OpenJob(call.Console, words[0])
}

// openForJobs returns a client for a command that takes one job or more.
func openForJobs(call *command.Call) (*client.Client, error) {
	if len(call.Args()) == 0 {
		return nil, missingJob()
	}
	return detach.Open(call.Console, call.Args())
}

// forEachJob calls change for each job that is named, whatever becomes of the others.
func forEachJob(call *command.Call, change func(store *client.Client, id int) error) error {
	store, err := openForJobs(call)
	if err != nil {
		return err
	}
	defer store.Close()
	records, errs := store.Find(call.Args()...)
	for i, r := range records {
		if errs[i] == nil {
			errs[i] = change(store, r.ID)
		}
	}
	return detach.Join(errs...)
}

// selectJobs returns every job that words match, or all jobs if there are no
// words. An error may come with the jobs that were found.
func selectJobs(store *client.Client, words []string) ([]*spool.Record, error) {
	if len(words) == 0 {
		return store.List()
	}
	records, errs := store.FindAll(words...)
	return records, detach.Join(errs...)
}
