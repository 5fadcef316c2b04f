package jobs

import (
	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/keeper"
)

// newKeeper returns the command that the binary is when started as [keeper.ProcessName].
func newKeeper() *command.Command {
	return command.New(command.Command{Name: "keeper", Links: []string{keeper.ProcessName}, LinkOnly: true},
		command.Spec[command.NoOptions]{Run: func(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
			return exit.Status{Code: keeper.Main(call.Console, call.Args())}, nil
		}})
}
