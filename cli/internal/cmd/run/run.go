// Package run is every with no subcommand: one job or a file of them, in the
// foreground, detached, or as a dry run.
package run

import (
	"fmt"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/session"
)

// New returns the root command, with the given subcommands.
func New(subcommands ...*command.Command) *command.Command {
	return command.New(command.Command{
		Name: "every", Operands: flags.Schedule, Subcommands: subcommands,
		Help: help, Footer: footer, ShortHelp: shortHelp, ShortFooter: shortFooter,
	}, command.Spec[job.Options]{
		Table:    job.Table,
		Defaults: func(o *job.Options) error { *o = job.Defaults(); return nil },
		Scan:     job.Split[job.Options],
		Run:      run,
	})
}

func run(call *command.Call, o *job.Options) (exit.Status, error) {
	o.Settings, o.Words = call.Settings, call.Args()
	switch {
	case o.Settings.Has("version"):
		call.Console.Print(call.App.Version())
		return exit.Status{}, nil
	case o.File != "":
		return runFile(call, o)
	}
	now := o.StartTime()
	d, err := o.Define(job.Context{Now: now})
	if err != nil {
		return exit.Status{}, suggestCommand(call, err)
	}
	for _, warning := range d.Warnings {
		call.Console.Warn(warning)
	}
	if warning := misplacedDetach(call, o); warning != nil {
		call.Console.Warn(warning)
	}
	if o.DryRun {
		if warning := d.StrayWord(); warning != nil {
			call.Console.Warn(warning)
		}
		call.Console.PrintDueTimes(d.Job(), now, "")
		return exit.Status{}, nil
	}
	if err := d.CheckProgram(); err != nil {
		return exit.Status{}, err
	}
	if o.Detach {
		return detach.Job(call.Console, o, d, now)
	}
	return session.Run(call.Console, o, d, now, session.NewScreen(call.Console, o, d)), nil
}

func runFile(call *command.Call, o *job.Options) (exit.Status, error) {
	if err := o.Check(); err != nil {
		return exit.Status{}, err
	}
	if o.DryRun {
		return exit.Status{}, dryRunFile(call, o)
	}
	if o.Detach {
		return detach.File(call, o)
	}
	return session.RunFile(call.Console, o, call.IsCommand), nil
}

func dryRunFile(call *command.Call, o *job.Options) error {
	now := o.StartTime()
	type preview struct {
		timing job.Timing
		about  string
	}
	var previews []*preview
	take := func(line job.Line) {
		about := fmt.Sprintf(": %s (line %d)", output.Sanitize(line.Definition.Name), line.Source.Line)
		previews = append(previews, &preview{line.Definition.Timing(), about})
	}
	file, err := o.LoadFile(job.FileContext{Now: now, IsCommand: call.IsCommand, Take: take})
	if err != nil {
		return err
	}
	for _, warning := range file.Warnings {
		call.Console.Warn(warning)
	}
	for _, p := range previews {
		call.Console.PrintDueTimes(p.timing.Job(), now, p.about)
	}
	return nil
}
