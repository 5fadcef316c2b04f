package spool

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// unstored are the options that a record holds the result of, so that no later
// reading of them can differ, and those that only concern the submitter.
var unstored = []string{"after", "at", "for", "until", "tz", "name", "detach", "workers", "history",
	"shutdown", "keep-delayed", "keep-periodic", "shutdown-timeout"}

// NewRecord returns the record of a job that s made as of now. The caller adds
// the folder and the umask.
func NewRecord(s *spec.Spec, job *runner.Job, now time.Time) *Record {
	r := &Record{
		Version: Version, State: Pending, Name: Text(s.Format.Name), Words: convert[Text](s.Words),
		Options: []Option{}, Zone: Text(job.Schedule.Zone.String()), Deadline: job.Rules.Until, Limit: job.Rules.Count,
	}
	for _, setting := range s.Settings {
		if !slices.Contains(unstored, setting.Name) {
			r.Options = append(r.Options, Option{setting.Name, Text(setting.Value)})
		}
	}
	if job.Schedule.Kind == runner.Once {
		r.Limit = 1
	}
	if span := job.Rules.For; span != nil && (r.Deadline.IsZero() || now.Add(*span).Before(r.Deadline)) {
		r.Deadline = now.Add(*span)
	}
	endless := runner.Job{Schedule: job.Schedule}
	for r.Due = range endless.Preview(now) {
		break
	}
	r.Progress.Next = r.Due
	return r
}

// Job returns the job that carries on from r, and the request that shapes its
// log. The caller adds its environment and its observer.
func (s *Spool) Job(r *Record) (*runner.Job, *spec.Spec, error) {
	settings := []flags.Setting{{Name: "after", Value: "0"}}
	for _, option := range r.Options {
		settings = append(settings, flags.Setting{Name: option.Name, Value: string(option.Value)})
	}
	request, err := spec.FromSettings(settings, s.program(r))
	if err != nil {
		return nil, nil, err
	}
	request.Format.Name = string(r.Name)
	job, err := request.Job(time.Now(), r.Location)
	if err != nil {
		return nil, nil, err
	}
	job.Command.Dir, job.Command.Umask = string(r.Dir), new(r.Umask)
	job.Terminal, job.Rules.Until, job.Progress = runner.TerminalNever, r.Deadline, runner.Progress(r.Progress)
	return job, request, nil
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
