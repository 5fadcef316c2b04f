package detach

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/reconcile"
	"github.com/every/every/cli/internal/spool"
)

// reportedLines is how many of a file's lines get a message each.
const reportedLines = 20

// File is --file with --detach: it makes the stored jobs of the file match it, and
// prints their ids in file order.
func File(call *command.Call, o *job.Options) (exit.Status, error) {
	if err := checkFile(o); err != nil {
		return exit.Status{}, err
	}
	path, err := filepath.Abs(o.File)
	if err != nil {
		return exit.Status{}, fmt.Errorf("cannot find the working directory: %w", err)
	}
	return Submit(call.Console, func(s *Submitter) error {
		f := &fileSync{call: call, options: o, submitter: s, env: os.Environ()}
		synced, err := s.Sync(spool.Source{File: spool.Text(path), Defaults: f.defaults()}, f.load, f.prepare)
		if err == nil {
			f.report(synced)
		}
		return err
	})
}

// checkFile refuses what cannot be stored. A file's jobs are known by its path,
// which a stream does not have.
func checkFile(o *job.Options) error {
	if workers, ok := o.Settings.Given("workers"); ok {
		return problem.WithHint(fmt.Errorf("%s cannot be used with --file and --detach", workers.WithValue()),
			"the keeper sets no limit on the runs of different jobs")
	}
	const hint = "stored jobs belong to their file's path, so save them in a file first"
	path := filepath.Clean(o.File)
	if o.File == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
		return problem.WithHint(fmt.Errorf("--file %s cannot be used with --detach: stdin and pipes have no path", o.File), hint)
	}
	info, err := os.Stat(o.File)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", o.File, problem.Cause(err))
	}
	if !info.Mode().IsRegular() && !info.IsDir() { // reading reports a folder
		return problem.WithHint(fmt.Errorf("--file %s cannot be used with --detach: it is not a regular file", o.File), hint)
	}
	return nil
}

// A fileSync is one use of --file --detach.
type fileSync struct {
	call      *command.Call
	options   *job.Options
	submitter *Submitter
	env       []string

	now  time.Time
	plan *reconcile.Plan
}

// defaults returns the options that the command line gives to every line.
func (f *fileSync) defaults() spool.Text {
	return spool.Text(flags.Quote(OptionWords(f.options.FileDefaults())...))
}

// load is called under the spool's lock, so that of racing callers the last reads
// the newest file.
func (f *fileSync) load(old []reconcile.Identity) (*reconcile.Plan, error) {
	f.now = time.Now()
	plan, err := reconcile.Load(f.options, job.FileContext{Now: f.now, IsCommand: f.call.IsCommand}, old)
	if err != nil {
		return nil, err
	}
	var refused []error
	for _, line := range plan.Lines {
		if line.Reboot && len(refused) < reportedLines {
			refused = append(refused, fmt.Errorf("%s: @reboot cannot be used with --detach", line.Source))
		}
	}
	if last := len(refused) - 1; last >= 0 {
		refused[last] = problem.WithHint(refused[last], "stored jobs do not know of a boot; leave @reboot to cron, or to a systemd or launchd service")
		return nil, problem.List(refused)
	}
	f.plan = plan
	return plan, nil
}

func (f *fileSync) prepare(d *job.Definition) spool.Submission {
	return spool.Submission{Record: f.submitter.NewRecord(d, f.now), Env: withSettings(f.env, d.Command.Settings)}
}

// withSettings returns env with NAME=value settings laid over it.
func withSettings(env, settings []string) []string {
	if len(settings) == 0 {
		return env
	}
	all := slices.Concat(env, settings)
	last := make(map[string]int, len(all))
	for i, setting := range all {
		name, _, _ := strings.Cut(setting, "=")
		last[name] = i
	}
	merged := make([]string, 0, len(last))
	for i, setting := range all {
		name, _, _ := strings.Cut(setting, "=")
		if last[name] == i {
			merged = append(merged, setting)
		}
	}
	return merged
}

// report prints the ids, and says what has changed, if anything has.
func (f *fileSync) report(synced client.Synced) {
	console := f.call.Console
	var ids strings.Builder
	for _, id := range synced.IDs {
		fmt.Fprintln(&ids, id)
	}
	console.Print(ids.String())
	for _, warning := range f.plan.Warnings {
		console.Warn(warning)
	}
	if synced.OldDefaults != nil {
		console.Warn(f.defaultsChanged(*synced.OldDefaults))
	}
	for _, replaced := range synced.Unpaused {
		console.Warn(f.pauseEnded(replaced))
	}
	if len(synced.Added)+len(synced.Retired) == 0 || f.options.Settings.Has("quiet") {
		return
	}
	for _, r := range synced.Added[:min(len(synced.Added), reportedLines)] {
		d := f.plan.Lines[slices.Index(synced.IDs, r.ID)].Definition
		announce(console, fmt.Sprintf("job %d (%s, %s)", r.ID, d.Name, d.Source), d, r, "", f.now)
	}
	console.Say(fmt.Sprintf("%s: %s added, %d unchanged, %d retired", f.plan.Name,
		output.Plural(len(synced.Added), "job"), len(synced.IDs)-len(synced.Added), len(synced.Retired)))
}

// defaultsChanged says why a file that may not have changed has all new jobs.
func (f *fileSync) defaultsChanged(old spool.Text) error {
	hint := "the options are defaults for each line; give the same ones each time"
	if f.options.Settings.Has("quiet") {
		hint = "the options are defaults for each line, so --quiet keeps the jobs' output out of their logs"
	}
	return problem.WithHint(fmt.Errorf("%s: all its jobs start afresh, because the options on the command line have changed from %s to %s",
		f.plan.Name, cmp.Or(old, "none"), cmp.Or(f.defaults(), "none")), hint)
}

// pauseEnded says that a line which was paused will run again.
func (f *fileSync) pauseEnded(r client.Replacement) error {
	return problem.WithHint(fmt.Errorf("%s:%d: job %d replaces job %d, which was paused, and is not paused itself",
		f.plan.Name, r.New.Source.Line, r.New.ID, r.Old.ID),
		fmt.Sprintf("a line starts afresh when it or a setting above it changes; to hold it back again, run every pause %d", r.New.ID))
}
