package session

import (
	"time"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/reconcile"
)

// A jobFile is the jobs of --file in a session.
type jobFile struct {
	*session
	isCommand func(string) bool

	jobs     []fileJob       // in file order
	retiring []fileJob       // no longer in the file, but perhaps still running
	warned   map[string]bool // by the last load, and not to be repeated
	requests int             // to reload; the first is being served
}

type fileJob struct {
	*member
	key   string
	named bool // by --name
}

// RunFile runs the jobs of --file to their end, and prints its own errors.
func RunFile(console *output.Console, o *job.Options, isCommand func(string) bool) exit.Status {
	s, err := newSession(console, o)
	if err != nil {
		console.Error(err)
		return exit.For(err)
	}
	defer s.close()
	f := &jobFile{session: s, isCommand: isCommand}
	launched := time.Now()
	plan, err := interruptibly(s, func() (*reconcile.Plan, error) { return f.load(launched, nil) })
	if err != nil || s.signal != 0 {
		return s.failed(err)
	}
	definitions := make([]*job.Definition, len(plan.Lines))
	for i, line := range plan.Lines {
		definitions[i] = line.Definition
	}
	err = s.openInput(false, false, lastDeadline(launched, definitions...))
	if err != nil || s.signal != 0 {
		return s.failed(err)
	}
	defer s.showProgress(launched, definitions...)()
	if err := s.add(f.apply(plan, nil, launched)...); err != nil {
		return s.failed(err)
	}
	s.reload = f.requestReload
	return s.wait(f.status)
}

// load reads the file, and prints what there is to say of it. It is called off
// the session's goroutine, one call at a time.
func (f *jobFile) load(now time.Time, old []fileJob) (*reconcile.Plan, error) {
	identities := make([]reconcile.Identity, len(old))
	for i, j := range old {
		identities[i] = reconcile.Identity{Key: j.key, Name: j.job.Name, Words: j.job.Command.Words}
	}
	plan, err := reconcile.Load(f.options, job.FileContext{Now: now, IsCommand: f.isCommand}, identities)
	if err != nil {
		return nil, err
	}
	warned := map[string]bool{}
	for _, warning := range plan.Warnings {
		warned[warning.Error()] = true
		if !f.warned[warning.Error()] {
			f.console.Warn(warning)
		}
	}
	f.warned = warned
	f.announce(plan.Lines, now)
	return plan, nil
}

// announce says when the first of the new jobs runs, and what the times on their
// lines came to.
func (f *jobFile) announce(lines []job.Line, now time.Time) {
	var first *job.Definition
	var soonest time.Time
	for _, line := range lines {
		if line.Definition == nil {
			continue
		}
		for due := range line.Definition.Timing().Job().Preview(now) {
			if first == nil || due.Before(soonest) {
				first, soonest = line.Definition, due
			}
			break
		}
	}
	for _, line := range lines {
		d := line.Definition
		if d != nil && (d == first || d.Settings.Has("at", "until")) {
			output.NewPrinter(f.console, f.sharedFormat(d), d.Job()).Announce(now)
		}
	}
}

// sharedFormat returns the format of a job that shares the console with others.
func (f *jobFile) sharedFormat(d *job.Definition) output.Format {
	format := d.Format
	format.Label = label(d.Name, d.Settings.Has("name"), d.Source)
	format.Prefix = !f.options.Settings.Has("no-prefix")
	return format
}

// label is what messages call a job. Many may have one program's name.
func label(name string, named bool, source job.Source) string {
	if named {
		return name
	}
	return name + " (" + source.String() + ")"
}

// apply retires the old jobs that the plan does not keep, and returns the members
// that are to be added. old is nil at start-up, when @reboot lines run.
func (f *jobFile) apply(plan *reconcile.Plan, old []fileJob, loaded time.Time) (added []*member) {
	f.jobs, f.retiring = make([]fileJob, len(plan.Lines)), nil
	for i, step := range plan.Steps {
		line := &plan.Lines[i]
		if step.Keep >= 0 {
			kept := old[step.Keep]
			kept.name = label(kept.job.Name, kept.named, line.Source)
			kept.printer.SetLabel(kept.name)
			f.jobs[i] = kept
			continue
		}
		d := line.Definition
		line.Definition = nil // frees a large file's definitions as we go
		m := f.newMember(d, f.sharedFormat(d), loaded)
		m.job.ReportOverrun = true
		for _, replaced := range step.Replaces {
			if handle := old[replaced].handle; handle != nil {
				m.job.WaitFor = append(m.job.WaitFor, handle)
			}
		}
		f.jobs[i] = fileJob{member: m, key: line.Source.Key, named: d.Settings.Has("name")}
		if old == nil || !line.Reboot {
			added = append(added, m)
		}
	}
	for _, i := range plan.Retire {
		if retired := old[i]; retired.handle != nil {
			retired.handle.Cancel()
			f.retiring = append(f.retiring, fileJob{member: retired.member})
		}
	}
	return added
}

// status returns that of the first job that failed.
func (f *jobFile) status() int {
	for _, j := range f.jobs {
		if status := j.status.Load(); status != 0 {
			return int(status)
		}
	}
	return 0
}
