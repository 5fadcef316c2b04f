// Package job turns options into a [Definition], the one value that says what
// was asked for. The command line, every watch, every at, job files and stored
// jobs all come through here, so a job is checked in one place.
package job

import (
	"fmt"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/view"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// Options is the main command's options, parsed and not yet checked. The
// exported fields concern the whole process; [Options.Define] gives the job.
type Options struct {
	// Settings and Words are the request in full: [Parse] makes the same Options
	// of them.
	Settings flags.Settings
	Words    []string

	// Zone is that of --tz, or nil.
	Zone     *time.Location
	Shutdown Shutdown
	View     view.Request
	Stdin    string // "none", "inherit", "replay", or "" for the default
	File     string
	Workers  int
	Detach   bool
	Replace  bool
	DryRun   bool
	Now      time.Time // for a dry run; zero means the present

	draft Definition // all that needs no zone and no time of day
}

// Shutdown says what the first signal does.
type Shutdown struct {
	First                     Stage
	KeepDelayed, KeepPeriodic bool
	Timeout                   *time.Duration // bounds Wait
}

// A Stage is a step of a shutdown. Each further signal goes on to the next.
type Stage int

// The stages, mildest first.
const (
	Wait Stage = iota + 1
	Interrupt
	Kill
)

// The defaults of --grace and --max-output.
const (
	DefaultGrace     = 5 * time.Second
	DefaultMaxOutput = 16 << 20
)

// Defaults returns the options before any has been applied.
func Defaults() Options {
	return Options{
		Shutdown: Shutdown{First: Interrupt}, View: view.DefaultRequest(),
		draft: Definition{Grace: DefaultGrace, MaxOutput: DefaultMaxOutput},
	}
}

// Parse returns the Options of the given settings and command.
func Parse(settings flags.Settings, words []string) (*Options, error) {
	o := new(Options)
	return o, o.parse(settings, words)
}

// parse replaces all of o.
func (o *Options) parse(settings flags.Settings, words []string) error {
	*o = Defaults()
	o.Settings, o.Words = settings, words
	return Table.Apply(o, settings)
}

// MaxOutput returns how many bytes of one run, or of replayed input, are held in memory.
func (o *Options) MaxOutput() int64 { return o.draft.MaxOutput }

// StartTime returns the instant that times are read as of. A dry run's is a whole
// second, so that it prints a fraction only where the schedule has one.
func (o *Options) StartTime() time.Time {
	switch {
	case !o.Now.IsZero():
		return o.Now
	case o.DryRun:
		return time.Now().Truncate(time.Second)
	}
	return time.Now()
}

func (o *Options) setInterval(kind runner.Kind, value string) error {
	o.draft.Schedule.Kind = kind
	return flags.SetDuration(&o.draft.Schedule.Interval, value)
}

func (o *Options) addIgnore(value string) error {
	pattern, err := flags.Pattern(value)
	o.draft.Rules.Ignore = append(o.draft.Rules.Ignore, pattern)
	return err
}

func (o *Options) setShell(value string) error {
	parser := shellwords.NewParser()
	words, err := parser.Parse(value)
	if err != nil || parser.Position >= 0 || len(words) == 0 {
		return problem.WithHint(fmt.Errorf("invalid shell %q", value), "give a program and its arguments, as in --shell 'bash -o pipefail'")
	}
	o.draft.Command.Shell = words
	return nil
}

func (o *Options) setZone(name string) (err error) {
	o.Zone, err = when.LoadZone(name)
	return err
}
