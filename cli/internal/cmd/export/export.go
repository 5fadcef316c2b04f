// Package export is every export, which writes a job for another scheduler. The
// result is exact, or the job is refused.
package export

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
)

type options struct {
	job.Options
	stored string   // --job
	env    []string // NAME=value
	dir    string
	image  string
}

const sources = `
--job JOB or --file FILE may stand in place of the schedule and the command.
An option or a calendar that the target cannot honour is refused.`

// New returns every export.
func New() *command.Command {
	return command.New(command.Command{
		Name: "export", Summary: "write a job for systemd or Kubernetes",
		Help: `every export writes a job for another scheduler. It installs nothing.

Examples:
  every export systemd --dir ~/.config/systemd/user weekday at 2:30 ./backup
  every export kubernetes --image app:1 --file crontab | kubectl apply -f -`,
		Subcommands: []*command.Command{
			newTarget(command.Command{
				Name: "systemd", Summary: "a user service and its timer",
				Help: `every export systemd writes the user units NAME.service and NAME.timer.

Usage:
  every export systemd [options] SCHEDULE [options] [--] COMMAND...
` + sources,
			}, flags.Option[options]{
				Name: "dir", Value: "DIR", Kind: flags.Folder, Single: true, Help: "write the units into DIR, replacing no file",
				Set: (*options).setDir,
			}, systemdOptions, exportSystemd),
			newTarget(command.Command{
				Name: "kubernetes", Summary: "a CronJob, as YAML",
				Help: `every export kubernetes prints one CronJob a job, as YAML.

Usage:
  every export kubernetes --image IMAGE SCHEDULE [options] [--] COMMAND...
` + sources,
			}, flags.Option[options]{
				Name: "image", Value: "IMAGE", Single: true, Help: "the container image that has the command",
				Set: (*options).setImage,
			}, kubernetesOptions, exportKubernetes),
		},
	}, command.Spec[command.NoOptions]{
		Table: flags.Table[command.NoOptions]{Command: "every export"},
		Scan:  (*flags.Table[command.NoOptions]).Scan, Run: missingTarget,
	})
}

func missingTarget(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	err := errors.New("a target is missing")
	if args := call.Args(); len(args) > 0 {
		err = fmt.Errorf("there is no target %q", args[0])
	}
	return exit.Status{}, problem.WithHint(err, "write every export systemd, or every export kubernetes")
}

func newTarget(c command.Command, own flags.Option[options], honoured []string, export func(*command.Call, *options) error) *command.Command {
	rows := []flags.Option[options]{
		own,
		{Name: "env", Value: "NAME[=VALUE]", Help: "set a variable, or copy ours (repeatable)", Set: (*options).addEnv},
		{Name: "job", Value: "JOB", Kind: flags.OneJob, Single: true, Help: "export this detached job",
			Set: func(o *options, v string) error { return flags.SetText(&o.stored, v) }},
	}
	c.Operands = flags.Schedule
	return command.New(c, command.Spec[options]{
		Table:    flags.Table[options]{Command: "every export " + c.Name, Options: rows},
		More:     func() []flags.Option[options] { return mainOptions(honoured) },
		Defaults: func(o *options) error { o.Options = job.Defaults(); return nil },
		Scan:     job.SplitAsDryRun[options],
		Run: func(call *command.Call, o *options) (exit.Status, error) {
			o.Settings, o.Words = call.Settings.Without(own.Name, "env", "job"), call.Args()
			return exit.Status{}, export(call, o)
		},
	})
}

// mainOptions returns all of them, so that a target can refuse one by name. Only
// those that it may honour are shown.
func mainOptions(honoured []string) []flags.Option[options] {
	main := flags.Embed(job.Table.Options, func(o *options) *job.Options { return &o.Options })
	for i := range main {
		name := main[i].Name
		main[i].Group, main[i].Hidden = "", !slices.Contains(honoured, name) && name != "file" && name != "help"
	}
	return main
}

func (o *options) addEnv(setting string) error {
	name, _, given := strings.Cut(setting, "=")
	if err := checkVariableName(name); err != nil {
		return err
	}
	if !given {
		value, ok := os.LookupEnv(name)
		if !ok {
			return problem.WithHint(fmt.Errorf("%s is not set", name), "give its value, as in --env "+name+"=VALUE")
		}
		setting += "=" + value
	}
	o.env = append(o.env, setting)
	return nil
}

// setDir reads a leading ~ itself, because a shell leaves that of --dir=~/units alone.
func (o *options) setDir(dir string) error {
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		dir = home + dir[1:]
	}
	return flags.SetText(&o.dir, dir)
}

// printResult says how to install text only if it has been printed.
func printResult(console *output.Console, text, howToInstall string) {
	console.Print(text)
	if console.Err() == nil {
		console.Say(howToInstall)
	}
}

func (o *options) setImage(name string) error {
	if !regexp.MustCompile(`^[[:graph:]]+$`).MatchString(name) {
		return problem.WithHint(fmt.Errorf("invalid image %q", name), "name one such as alpine:3")
	}
	o.image = name
	return nil
}
