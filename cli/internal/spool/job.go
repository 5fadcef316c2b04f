package spool

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// unstored are the options that a record holds the result of, so that no later
// reading of them can differ, and those that only concern the submitter.
var unstored = []string{"after", "at", "for", "until", "tz", "name", "detach", "workers", "history",
	"shutdown", "keep-delayed", "keep-periodic", "shutdown-timeout"}

// NewRecord returns the record of a job that was defined as of now. The caller
// adds the folder and the umask.
func NewRecord(d *job.Definition, now time.Time) *Record {
	r := &Record{
		Version: Version, State: Pending, Name: Text(d.Name), Words: convert[Text](d.Command.Words),
		Options: []Option{}, Zone: Text(d.Schedule.Zone.String()), Deadline: d.Rules.Until, Limit: d.Rules.Count,
	}
	for _, setting := range d.Settings.Without(unstored...) {
		r.Options = append(r.Options, Option{setting.Name, Text(setting.Value)})
	}
	if d.Schedule.Kind == runner.Once {
		r.Limit = 1
	}
	if span := d.Rules.For; span != nil && (r.Deadline.IsZero() || now.Add(*span).Before(r.Deadline)) {
		r.Deadline = now.Add(*span)
	}
	r.Due = d.FirstDue(now)
	r.Progress.Next = r.Due
	return r
}

// Definition returns the job that r stores, starting at its next due time.
func (s *Spool) Definition(r *Record) (*job.Definition, error) {
	var settings flags.Settings
	for _, option := range r.Options {
		settings = append(settings, flags.Setting{Name: option.Name, Value: string(option.Value)})
	}
	options, err := job.Parse(settings, s.program(r))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	return options.Define(job.Context{
		Now: now, Zone: r.Location, Start: cmp.Or(r.Progress.Next, now), Deadline: r.Deadline,
		Name: string(r.Name), Dir: string(r.Dir), Umask: new(r.Umask),
	})
}

// program returns the words to run. As with at(1), each queue after a is nicer.
func (s *Spool) program(r *Record) []string {
	words := convert[string](r.Words)
	if r.Script {
		words = []string{"/bin/sh", filepath.Join(s.path, jobDir(r.ID), scriptFile)}
	}
	queue := strings.ToLower(cmp.Or(r.Queue, "a"))[0]
	if queue <= 'a' {
		return words
	}
	for _, nice := range []string{"/usr/bin/nice", "/bin/nice"} {
		if _, err := os.Stat(nice); err == nil {
			if len(words) == 1 && !namesFile(words[0], string(r.Dir)) {
				words = []string{"/bin/sh", "-c", words[0]}
			}
			return append([]string{nice, "-n", strconv.Itoa(min(2*int(queue-'a'), 19))}, words...)
		}
	}
	return words
}

// namesFile reports whether a word is a path from dir, and not a shell line.
func namesFile(word, dir string) bool {
	path := word
	if !filepath.IsAbs(word) {
		path = filepath.Join(dir, word)
	}
	_, err := os.Stat(path)
	return err == nil && strings.Contains(word, "/")
}

// Command returns the job's command as it was given. A script is one word.
func (s *Spool) Command(r *Record) ([]string, error) {
	if !r.Script {
		return convert[string](r.Words), nil
	}
	script, err := s.root.ReadFile(jobDir(r.ID) + "/" + scriptFile)
	if err != nil {
		return nil, s.damaged(r.ID, scriptFile, cause(err))
	}
	return []string{strings.TrimSuffix(string(script), "\n")}, nil
}

// Location returns the job's zone.
func (r *Record) Location() (*time.Location, error) { return when.DefaultZone(string(r.Zone), true) }
