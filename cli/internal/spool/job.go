package spool

import (
	"cmp"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// unstored are the options that a record holds the result of, so that no later
// reading of them can differ, and those that only concern the submitter.
var unstored = []string{
	"after", "at", "for", "until", "tz", "name", "detach", "replace", "file", "no-prefix", "workers", "history",
	"shutdown", "keep-delayed", "keep-periodic", "shutdown-timeout",
}

// NewRecord returns the record of a job that was defined as of now. The caller
// adds the folder and the umask.
func NewRecord(d *job.Definition, now time.Time) *Record {
	r := new(Record)
	r.Request = Request{
		Name: Text(d.Name), Words: convert[Text](d.Command.Words), Options: []Option{}, User: Text(d.User),
		Zone: Text(d.Schedule.Zone.String()), Deadline: d.Deadline(now), Limit: d.MostRuns(),
	}
	for _, setting := range d.Settings.Without(unstored...) {
		r.Options = append(r.Options, Option{setting.Name, Text(setting.Value)})
	}
	due := d.FirstDue(now)
	r.Status = Status{State: Pending, Due: due, Progress: Progress{Next: due}}
	return r
}

// Definition returns the job that r stores, starting at its next due time.
func (s *Spool) Definition(r *Record) (*job.Definition, error) {
	settings := make(flags.Settings, len(r.Options))
	for i, option := range r.Options {
		settings[i] = flags.Setting{Name: option.Name, Value: string(option.Value)}
	}
	words := convert[string](r.Words)
	if r.Script {
		words = []string{"/bin/sh", s.JobFolder(r.ID).Path(scriptFile)}
	}
	options, err := job.Parse(settings, words)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	context := job.Context{
		Now: now, Zone: r.Location, Start: cmp.Or(r.Progress.Next, now), Deadline: r.Deadline,
		Name: string(r.Name), Dir: string(r.Dir), Umask: new(r.Umask), User: string(r.User),
	}
	if r.Source != nil {
		context.Source = job.Source{File: string(r.Source.File), Line: r.Source.Line, Key: r.Source.Key}
	}
	return options.Define(context)
}

// Job returns a runner's job that carries on from r. d is its [Spool.Definition].
func (r *Record) Job(d *job.Definition) *runner.Job {
	j := d.Job()
	j.ID = r.ID
	j.Terminal = runner.TerminalNever
	j.Progress = runner.Progress(r.Progress)
	return j
}

// Location returns the job's zone.
func (r *Record) Location() (*time.Location, error) { return when.DefaultZone(string(r.Zone), true) }
