package job

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/runner"
)

// A Definition is a job as it was asked for. Only [Options.Define] makes one. It
// has been checked, and is never changed: what belongs to one execution, such as
// an observer, goes into the [runner.Job] that [Definition.Job] returns.
type Definition struct {
	// Name is that of --name, or else the program's.
	Name   string
	Source Source
	// Settings are the options as they were given, and the schedule that they
	// imply if they gave none.
	Settings flags.Settings

	// User is the user column of a crontab line, if that is not our own account.
	// Each run of such a job fails, and starts nothing.
	User string

	Command  runner.Command
	Schedule runner.Schedule
	Rules    runner.Rules
	Hooks    Hooks
	Format   output.Format

	Timeout, Grace  time.Duration
	PTY, Foreground bool
	// MaxOutput is how many bytes of one run are held in memory.
	MaxOutput int64
	// Warnings are for the front end to print, once.
	Warnings []error
}

// Hooks are shell lines to run after a run; "" means none.
type Hooks struct {
	Change, Failure, Success, Recover string
}

// A Source is a line of a job file. It is zero for any other job.
type Source struct {
	File string // as it was given
	Line int
	// Key is a digest of the line, the settings above it and the defaults on the
	// command line. It is the same for two lines that mean the same job.
	Key string
}

func (s Source) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Job returns a new job for a runner. The caller adds its observer and its stdin.
func (d *Definition) Job() *runner.Job {
	job := &runner.Job{
		Name: d.Name, Command: d.Command, Schedule: d.Schedule, Rules: d.Rules,
		Timeout: d.Timeout, Grace: d.Grace, PTY: d.PTY,
		OnChange: d.Hooks.Change, OnFailure: d.Hooks.Failure, OnSuccess: d.Hooks.Success, OnRecover: d.Hooks.Recover,
		Compare: d.Format.Changes || d.Format.JSON,
	}
	if d.Foreground {
		job.Terminal = runner.TerminalFromStart
	}
	if d.Format.NeedsOutput() || d.Hooks != (Hooks{}) {
		job.Hold = d.MaxOutput
	}
	return job
}

// A Timing is the part of a job that decides its due times.
type Timing struct {
	schedule runner.Schedule
	rules    runner.Rules
}

// Timing returns the job's.
func (d *Definition) Timing() Timing { return Timing{d.Schedule, d.Rules} }

// Job returns a job that serves only for [runner.Job.Preview].
func (t Timing) Job() *runner.Job { return &runner.Job{Schedule: t.schedule, Rules: t.rules} }

// FirstDue returns when the first run is due for a job that starts now, whatever
// its deadline.
func (d *Definition) FirstDue(now time.Time) time.Time {
	endless := runner.Job{Schedule: d.Schedule}
	for due := range endless.Preview(now) {
		return due
	}
	return time.Time{}
}

// CommandLine returns the command as it would be typed at a shell.
func (d *Definition) CommandLine() string { return output.CommandLine(&d.Command) }

// MostRuns returns how many runs the job may have, or 0 for any number.
func (d *Definition) MostRuns() int {
	if d.Schedule.Kind == runner.Once {
		return 1
	}
	return d.Rules.Count
}

// Deadline returns the earlier of --for and --until for a job launched at the
// given time, or zero if it has neither.
func (d *Definition) Deadline(launched time.Time) time.Time {
	deadline := d.Rules.Until
	if span := d.Rules.For; span != nil && (deadline.IsZero() || launched.Add(*span).Before(deadline)) {
		return launched.Add(*span)
	}
	return deadline
}

// CheckProgram refuses a program that cannot be found or run.
func (d *Definition) CheckProgram() error {
	err := d.Command.Check()
	failure, ok := errors.AsType[*runner.StartError](err)
	if !ok {
		return err
	}
	info, statErr := os.Stat(failure.Program)
	isFile := statErr == nil && info.Mode().IsRegular()
	notFound := failure.Status() == runner.StatusNotFound
	switch {
	case isFile && notFound:
		return problem.WithHint(err, fmt.Sprintf("for the file in this folder, write ./%s", failure.Program))
	case isFile && info.Mode()&0o111 == 0:
		return problem.WithHint(err, "make it executable with chmod +x")
	}
	return cmp.Or(d.asStrayWord(failure), err)
}

// StrayWord returns a warning for a dry run, if the command's first word names no
// program and seems to have been meant for the schedule or an option.
func (d *Definition) StrayWord() error {
	if len(d.Command.Words) == 0 {
		return nil
	}
	failure, ok := errors.AsType[*runner.StartError](d.Command.Check())
	if !ok {
		return nil
	}
	return d.asStrayWord(failure)
}

// asStrayWord returns failure with a hint at what the word was meant for, or nil.
func (d *Definition) asStrayWord(failure *runner.StartError) error {
	if failure.Status() != runner.StatusNotFound || failure.Program != d.Command.Words[0] {
		return nil
	}
	hint := strayWordHint(d.Settings, d.Command.Words)
	if hint == "" {
		return nil
	}
	return problem.WithHint(failure, hint)
}

// ProgramName returns the name of the first program that words would run.
func ProgramName(words []string) string {
	if len(words) == 0 {
		return ""
	}
	name := words[0]
	if len(words) == 1 && !isPath(name) {
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(" \t\n;|&<>(){}'\"", r) }) {
			name = word
			if !strings.Contains(word, "=") {
				break
			}
		}
	}
	return path.Base(name)
}

// isPath reports whether a word with blanks in it is a path, and not a line.
func isPath(word string) bool {
	first, _, spaced := strings.Cut(word, " ")
	if !spaced || !strings.Contains(first, "/") {
		return false
	}
	_, err := os.Stat(word)
	return err == nil
}
