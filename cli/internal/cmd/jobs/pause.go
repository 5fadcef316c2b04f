package jobs

import (
	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/keeper/client"
)

func newPause() *command.Command {
	return command.New(command.Command{
		Name: "pause", Summary: "start no new runs of jobs", Operands: flags.LiveJob, Footer: jobHelp,
		Help: `every pause keeps detached jobs from starting new runs, until every resume JOB.
A run in progress finishes. The pause survives a reboot.

Usage:
  every pause JOB...`,
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every pause"}, Run: runPause})
}

func runPause(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	return exit.Status{}, forEachJob(call, (*client.Client).Pause)
}
