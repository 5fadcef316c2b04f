package jobs

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/view"
)

type logsOptions struct {
	selection     client.Selection
	follow, watch bool
}

func newLogs() *command.Command {
	return command.New(command.Command{
		Name: "logs", Summary: "print a job's output", Operands: flags.OneJob, Footer: jobHelp,
		Help: `every logs prints a detached job's output. The newest 16 MiB at least are kept.

Examples:
  every logs backup --failures --last    what the last failed run printed
  every logs backup --since 1h -f        the last hour, and all that follows
  every logs health --watch              full screen, a run at a time

Usage:
  every logs [options] JOB`,
	}, command.Spec[logsOptions]{
		Table: flags.Table[logsOptions]{Command: "every logs", Options: []flags.Option[logsOptions]{
			{Name: "follow", Short: 'f', Help: "go on until the job ends, or the chosen run does",
				Set: func(o *logsOptions, _ string) error { o.follow = true; return nil }},
			{Name: "run", Value: "N", Single: true, Help: "only run N",
				Set: func(o *logsOptions, v string) error { return flags.SetCount(&o.selection.Run, v) }},
			{Name: "failures", MistakenFor: "failed errors", Help: "only the runs that failed",
				Set: func(o *logsOptions, _ string) error { o.selection.Failures = true; return nil }},
			{Name: "since", Value: "DUR", Single: true, Help: "only the runs that started in the last DUR",
				Set: (*logsOptions).setSince},
			{Name: "last", MistakenFor: "tail latest", Help: "only the newest of those runs",
				Set: func(o *logsOptions, _ string) error { o.selection.Last = true; return nil }},
			{Name: "watch", Short: 'w', Help: "open the view on the job, with its past runs",
				Set: func(o *logsOptions, _ string) error { o.watch = true; return nil }},
		}},
		Run: runLogs,
	})
}

func (o *logsOptions) setSince(value string) error {
	var age time.Duration
	err := flags.SetDuration(&age, value)
	o.selection.Since = time.Now().Add(-age)
	return err
}

func runLogs(call *command.Call, o *logsOptions) (exit.Status, error) {
	filter, filtered := call.Settings.Given("run", "failures", "since", "last")
	switch {
	case o.watch && filtered:
		return exit.Status{}, problem.WithHint(fmt.Errorf("--watch cannot be used with %s", filter), "the view shows every run; { and } go to those that failed")
	case o.selection.Run != 0 && o.selection.Last:
		return exit.Status{}, problem.WithHint(fmt.Errorf("--run %d cannot be used with --last", o.selection.Run), "each chooses one run")
	}
	store, r, err := openOnlyJob(call, "every logs")
	if err != nil {
		return exit.Status{}, err
	}
	defer store.Close()
	if o.watch && view.Available() {
		return watchLog(call.Console, store, r)
	}
	_, status, err := copyLog(call.Console, store, r.ID, o.selection, o.follow || o.watch)
	return status, err
}

// copyLog prints the selected runs of a job, and returns the last of them.
func copyLog(console *output.Console, store *client.Client, id int, selection client.Selection, follow bool) (journal.Run, exit.Status, error) {
	if follow {
		console.WatchReader()
	}
	r, run, err := store.CopyLog(id, client.LogRequest{
		Selection: selection, Output: console.Stdout(), Notes: os.Stderr, Follow: follow, Stop: console.Broken(),
	})
	switch {
	case console.Err() != nil: // Main reports it
		return run, exit.Status{}, nil
	case err == nil && r == nil: // stdout's reader has gone
		return run, exit.Status{Signal: syscall.SIGPIPE}, nil
	}
	return run, exit.Status{}, err
}
