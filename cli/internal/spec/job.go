package spec

import (
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// A Zone returns the zone for a job that names none.
type Zone func() (*time.Location, error)

// OurZone is the [Zone] that our TZ selects.
func OurZone() (*time.Location, error) { return when.DefaultZone(os.LookupEnv("TZ")) }

// Job checks the request and returns its job, with times read as of now. The
// caller adds its observer and its stdin.
func (s *Spec) Job(now time.Time, zone Zone) (*runner.Job, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if err := s.checkJob(); err != nil {
		return nil, err
	}
	job := s.job
	job.Command.Words = s.Words
	if err := s.resolveTimes(&job, now, zone); err != nil {
		return nil, err
	}
	f := &s.Format
	f.Zone = job.Schedule.Zone
	if f.Name == "" {
		f.Name = ProgramName(s.Words)
	}
	job.Compare = f.Changes || f.JSON
	if f.Last || f.Changes || f.JSON && !f.Quiet || job.OnChange != "" || job.OnFailure != "" {
		job.Hold = s.MaxOutput
	}
	return &job, nil
}

func (s *Spec) resolveTimes(job *runner.Job, now time.Time, zone Zone) (err error) {
	schedule := &job.Schedule
	if schedule.Zone = s.Zone; s.Zone == nil {
		// A TZ that we cannot read matters only to a job that goes by the clock.
		if schedule.Zone, err = zone(); err != nil && s.Has("cron", "at", "until", "align") {
			return err
		} else if err != nil {
			schedule.Zone = time.UTC
		}
	}
	for _, option := range []struct {
		name    string
		resolve func() error
	}{
		{"cron", func() (err error) { schedule.Calendar, err = when.ParseCron(s.cron, schedule.Zone); return err }},
		{"align", func() (err error) {
			schedule.Kind = runner.OnCalendar
			schedule.Calendar, err = when.Align(schedule.Interval, schedule.Zone)
			return err
		}},
		{"at", func() (err error) { schedule.At, err = when.ParseTime(s.at, now, schedule.Zone); return err }},
		{"until", func() (err error) { job.Rules.Until, err = when.ParseTime(s.until, now, schedule.Zone); return err }},
	} {
		if setting, ok := s.Given(option.name); ok {
			if err := option.resolve(); err != nil {
				return fmt.Errorf("%s: %w", setting, err)
			}
		}
	}
	return nil
}

// ProgramName returns the name of the first program that words would run.
func ProgramName(words []string) string {
	if len(words) == 0 {
		return ""
	}
	name := words[0]
	if len(words) == 1 && !isFile(name) {
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(" \t\n;|&<>(){}'\"", r) }) {
			if name = word; !strings.Contains(word, "=") {
				break
			}
		}
	}
	return path.Base(name)
}

// isFile reports whether a word with blanks in it is a path, and not a line.
func isFile(word string) bool {
	first, _, spaced := strings.Cut(word, " ")
	if !spaced || !strings.Contains(first, "/") {
		return false
	}
	_, err := os.Stat(word)
	return err == nil
}

// Describe returns the job's schedule in a few words.
func (s *Spec) Describe(interval time.Duration) string {
	switch s.job.Schedule.Kind {
	case runner.Once:
		return "once"
	case runner.OnCalendar: // --align is still a fixed rate here
		return "cron " + s.cron
	}
	return "every " + when.FormatDuration(interval)
}
