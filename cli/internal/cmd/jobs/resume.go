package jobs

import (
	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/keeper/client"
)

func newResume() *command.Command {
	return command.New(command.Command{
		Name: "resume", Summary: "end a pause, or start the keeper after a reboot", Operands: flags.LiveJob, Footer: jobHelp,
		Help: `every resume ends the pause of detached jobs. Slots that passed are given up,
but an overdue single run happens at once.

With no JOB, it starts the keeper if jobs are waiting, as after a reboot.
Overdue jobs then follow their --missed, and paused jobs stay paused.

Usage:
  every resume [JOB...]`,
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every resume"}, Run: runResume})
}

func runResume(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	if len(call.Args()) > 0 {
		return exit.Status{}, forEachJob(call, (*client.Client).Resume)
	}
	store, err := detach.Open(call.Console, nil)
	if store == nil {
		return exit.Status{}, err
	}
	defer store.Close()
	records, err := store.List()
	if err != nil {
		return exit.Status{}, err
	}
	return exit.Status{}, store.ResumeKeeper(records)
}
