// Package spec turns options into a job. The command line, every watch, every
// at, job files and stored jobs all come through here, so a job is checked in
// one place.
package spec

import (
	"regexp"
	"slices"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/runner"
)

// A Spec is what was asked for, option by option.
type Spec struct {
	// Settings and Words are the request in full: [FromSettings] makes the same
	// Spec of them.
	Settings []flags.Setting
	Words    []string

	// Format is how the job's output is printed. Its Name and Zone are complete
	// once [Spec.Job] has returned.
	Format output.Format
	// MaxOutput is how many bytes of one run are held in memory.
	MaxOutput int64
	// Zone is that of --tz, or nil.
	Zone *time.Location

	// The rest is about the whole process.
	Shutdown      Shutdown
	View          View
	Stdin         string // "none", "inherit", "replay", or "" for the default
	Color         string // "always", "never", or else automatic
	File          string
	Workers       int
	Detach        bool
	DryRun        bool
	Now           time.Time // for a dry run; zero means the present
	Help, Version bool

	job             runner.Job // all that needs no zone and no time of day
	cron, at, until string
	align           bool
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

// View holds the options of the full-screen view.
type View struct {
	On      bool
	Diff    string // "word", "line", "permanent", or "" for none
	Plot    bool
	Pattern *regexp.Regexp // of the plot
	History int64
}

const (
	defaultGrace  = 5 * time.Second
	defaultMemory = 16 << 20
)

func newSpec(settings []flags.Setting, words []string) *Spec {
	return &Spec{
		Settings: settings, Words: words, MaxOutput: defaultMemory,
		Shutdown: Shutdown{First: Interrupt}, View: View{History: defaultMemory},
		job: runner.Job{Grace: defaultGrace},
	}
}

// Parse reads the process's own arguments, after the program's name. With an
// error, the Spec's Color says how to print it.
func Parse(args []string) (*Spec, error) {
	settings, words, err := Split(args)
	s := newSpec(settings, words)
	if color, ok := s.Given("color"); ok {
		s.Color = color.Value
	}
	if err != nil {
		return s, err
	}
	return s, Grammar.Bind(s, settings)
}

// FromSettings returns the Spec of the given options and command.
func FromSettings(settings []flags.Setting, words []string) (*Spec, error) {
	s := newSpec(settings, words)
	return s, Grammar.Apply(s, settings)
}

// Given returns the last use of any of the named options.
func (s *Spec) Given(names ...string) (flags.Setting, bool) {
	for _, setting := range slices.Backward(s.Settings) {
		if slices.Contains(names, setting.Name) {
			return setting, true
		}
	}
	return flags.Setting{}, false
}

// Has reports whether any of the named options was given.
func (s *Spec) Has(names ...string) bool {
	_, ok := s.Given(names...)
	return ok
}
