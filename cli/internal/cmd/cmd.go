// Package cmd is the one table of commands. The program, its help and its
// completion scripts all come from it.
package cmd

import (
	"slices"

	"github.com/every/every/cli/internal/cmd/at"
	"github.com/every/every/cli/internal/cmd/doc"
	"github.com/every/every/cli/internal/cmd/export"
	"github.com/every/every/cli/internal/cmd/jobs"
	"github.com/every/every/cli/internal/cmd/replay"
	"github.com/every/every/cli/internal/cmd/run"
	"github.com/every/every/cli/internal/cmd/watch"
	"github.com/every/every/cli/internal/command"
)

// Root returns the main command, with its subcommands in the order of the help.
func Root() *command.Command {
	return run.New(slices.Concat(
		[]*command.Command{watch.New(), replay.New()},
		at.Commands(),
		jobs.Commands(),
		[]*command.Command{export.New(), doc.NewCompletion(), doc.NewMan(), doc.NewHelp(), doc.NewVersion()},
	)...)
}
