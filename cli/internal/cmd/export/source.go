package export

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/runner"
)

// An item is a job to export.
type item struct {
	*job.Definition
	// name is what the target calls the job. Unless named, it is ours to adapt.
	name  string
	named bool
	// first is the time of the first run, or zero if the schedule decides that.
	first time.Time
	// reboot marks an @reboot line.
	reboot bool
	// env is the variables to set, each name once.
	env []string
	// storedEnv is a detached job's environment. It only serves to find the program.
	storedEnv []string
}

// place puts the job's line before err, if it has one.
func (it *item) place(err error) error {
	if it.Source.File == "" {
		return err
	}
	return fmt.Errorf("%s: %w", it.Source, err)
}

// gather returns the jobs that the command line names, and prints their warnings.
func gather(call *command.Call, o *options, t *target) (items []*item, err error) {
	// A whole second, so that a time such as "in 5 minutes" is one too.
	now := time.Now().Truncate(time.Second)
	if setting, ok := o.Settings.Given("dry-run", "now", "detach", "version"); ok {
		return nil, problem.WithHint(fmt.Errorf("%s cannot be used with every export", setting), "export only writes text, and runs nothing")
	}
	switch {
	case o.stored != "":
		items, err = storedItem(call, o, now)
	case o.File != "":
		items, err = fileItems(call, o, t, now)
	default:
		items, err = lineItem(call, o, now)
	}
	for _, it := range items {
		it.env = lastOfEachName(slices.Concat(o.env, it.Command.Settings))
	}
	return items, err
}

func newItem(d *job.Definition) *item {
	return &item{Definition: d, name: d.Name, named: d.Settings.Has("name"), first: d.Schedule.At}
}

func lineItem(call *command.Call, o *options, now time.Time) ([]*item, error) {
	d, err := o.Define(job.Context{Now: now})
	if errors.Is(err, job.ErrNoSchedule) {
		// The main command's example would run the job.
		return nil, problem.WithHint(err, "put a schedule before the command, such as: day at 9am")
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range d.Warnings {
		call.Console.Warn(warning)
	}
	return []*item{newItem(d)}, nil
}

func fileItems(call *command.Call, o *options, t *target, now time.Time) ([]*item, error) {
	file, err := o.LoadFile(job.FileContext{Now: now, IsCommand: call.IsCommand, Exported: true, InContainer: t.inContainer})
	if err != nil {
		return nil, err
	}
	for _, warning := range file.Warnings {
		call.Console.Warn(warning)
	}
	items := make([]*item, len(file.Lines))
	for i, line := range file.Lines {
		items[i] = newItem(line.Definition)
		items[i].reboot = line.Reboot
	}
	return items, nil
}

func storedItem(call *command.Call, o *options, now time.Time) ([]*item, error) {
	if others := o.Settings.Without("name"); len(others) > 0 {
		return nil, problem.WithHint(fmt.Errorf("--job cannot be used with %s", others[0].WithValue()), "a stored job has its own schedule and options")
	}
	if len(o.Words) > 0 {
		return nil, fmt.Errorf("--job cannot be used with a command: %q", o.Words[0])
	}
	store, r, err := detach.OpenJob(call.Console, o.stored)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	d, err := store.Definition(r)
	if err != nil {
		return nil, err
	}
	it := newItem(d)
	it.storedEnv, err = store.Environ(r)
	if err != nil {
		return nil, err
	}
	it.named = d.Name != job.ProgramName(d.Command.Words)
	if name, ok := o.Settings.Given("name"); ok {
		it.name, it.named = name.Value, true
	}
	// A repeating job that is under way needs no first run of its own.
	calendar := it.Calendar()
	underWay := r.Progress.Runs > 0 || !it.first.After(now) || calendar != nil && calendar.Next(now).Equal(it.first)
	switch {
	case r.Script, r.Mail != nil, r.Batch != nil:
		return nil, problem.WithHint(fmt.Errorf("job %d is a script or a mail of at(1), which cannot be exported", r.ID),
			fmt.Sprintf("save what every at -c %d prints, and export that with --at", r.ID))
	case d.Schedule.Kind == runner.Once && underWay:
		return nil, fmt.Errorf("job %d is a single run whose time has passed", r.ID)
	case underWay:
		it.first = time.Time{}
	}
	if r.Source != nil {
		call.Console.Warn(problem.WithHint(errors.New("the settings of the job's file are not exported"),
			"to have them, export --file "+flags.Quote(string(r.Source.File))))
	}
	return []*item{it}, nil
}

// lastOfEachName drops the NAME=value settings that a later one replaces.
func lastOfEachName(settings []string) (kept []string) {
	seen := map[string]bool{}
	for _, setting := range slices.Backward(settings) {
		name, _, _ := strings.Cut(setting, "=")
		if !seen[name] {
			seen[name] = true
			kept = append(kept, setting)
		}
	}
	slices.Reverse(kept)
	return kept
}

func checkVariableName(name string) error {
	const digits, letters = "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	if name == "" || strings.Contains(digits, name[:1]) || strings.Trim(name, letters+digits) != "" {
		return problem.WithHint(fmt.Errorf("invalid variable name %q", name), "use letters, digits and _, and no digit first")
	}
	return nil
}

// checkEnv refuses variables that neither target can set.
func (it *item) checkEnv() error {
	for _, setting := range it.env {
		name, value, _ := strings.Cut(setting, "=")
		if err := checkVariableName(name); err != nil {
			return err
		}
		if !utf8.ValidString(value) {
			return fmt.Errorf("the value of %s is not UTF-8", name)
		}
	}
	return nil
}

// workingDirectory returns where the job runs.
func (it *item) workingDirectory() (string, error) {
	if it.Command.Dir != "" {
		return it.Command.Dir, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot find the working directory: %w", err)
	}
	return dir, nil
}
