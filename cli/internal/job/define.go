package job

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

// A Context is what a front end knows of a job beside its options. Only Now is
// required.
type Context struct {
	// Now is the instant that times are read as of.
	Now time.Time
	// Zone returns the zone of a job with no --tz. The default is [OurZone].
	Zone func() (*time.Location, error)
	// Start and Deadline are the first due time and the deadline, if they have
	// been worked out already. Start counts as a schedule, as --at does.
	Start, Deadline time.Time
	// Name is for a job with no --name. The default is its program's.
	Name   string
	Source Source

	// Dir and Umask are those of the runs, if they are not ours.
	Dir   string
	Umask *int
	// Env is NAME=value settings to lay over the environment.
	Env []string
	// User is for [Definition.User].
	User string
	// CompareAll makes comparisons cover stderr and failed runs, as watch(1) does.
	CompareAll bool

	calendars when.Calendars // those of the file's other lines
}

// OurZone returns the zone that our TZ selects.
func OurZone() (*time.Location, error) { return when.DefaultZone(os.LookupEnv("TZ")) }

// OurZoneOrUTC is [OurZone] for printing times, which must not fail.
func OurZoneOrUTC() *time.Location {
	zone, _ := OurZone()
	return cmp.Or(zone, time.UTC)
}

// Define checks the options, and returns the job that they ask for.
func (o *Options) Define(c Context) (*Definition, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if c.Start.IsZero() && !o.Settings.Has(scheduling...) {
		return o.defineWithImpliedSchedule(c)
	}
	if err := o.checkJob(); err != nil {
		return nil, err
	}
	d := o.draft
	d.Name = cmp.Or(d.Name, c.Name, ProgramName(o.Words))
	d.Source, d.Settings = c.Source, o.Settings
	d.Command.Words, d.Command.Dir, d.Command.Umask, d.Command.Settings = o.Words, c.Dir, c.Umask, c.Env
	d.Schedule.At, d.Rules.Until, d.Rules.CompareAll = c.Start, c.Deadline, c.CompareAll
	if c.User != "" {
		d.User = c.User
		d.Command.Refusal = fmt.Errorf("every cannot change user to %q", c.User)
	}
	if err := o.resolveTimes(&d, c); err != nil {
		return nil, err
	}
	d.Format.Name, d.Format.Zone = d.Name, d.Schedule.Zone
	if workers, ok := o.Settings.Given("workers"); ok && o.Workers > 1 && c.Source.File == "" && d.Schedule.Overlap <= 1 {
		d.Warnings = append(d.Warnings, problem.WithHint(fmt.Errorf("%s has no effect on a job whose runs do not overlap", workers.WithValue()),
			fmt.Sprintf("for %d runs at once, write --overlap %[1]d", o.Workers)))
	}
	return &d, nil
}

func (o *Options) defineWithImpliedSchedule(c Context) (*Definition, error) {
	settings, err := withSchedule(o.Settings, o.Words)
	if err != nil {
		return nil, err
	}
	scheduled, err := Parse(settings, o.Words)
	if err != nil {
		return nil, err
	}
	return scheduled.Define(c)
}

// resolveTimes fills in what depends on the zone and on the present time.
func (o *Options) resolveTimes(d *Definition, c Context) (err error) {
	d.Schedule.Zone, err = o.zone(c)
	if err != nil {
		return err
	}
	if err := resolveCalendar(d, c.calendars); err != nil {
		return err
	}
	for _, option := range []struct {
		name  string
		field *time.Time
	}{{"at", &d.Schedule.At}, {"until", &d.Rules.Until}} {
		setting, ok := o.Settings.Given(option.name)
		if !ok {
			continue
		}
		*option.field, err = when.ParseTime(setting.Value, c.Now, d.Schedule.Zone)
		if err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return nil
}

// zone returns the job's zone. A TZ that we cannot read matters only to a job
// that goes by the clock.
func (o *Options) zone(c Context) (*time.Location, error) {
	zone, err := calendarZone(o.Settings)
	if zone != nil || err != nil {
		return zone, err
	}
	if o.Zone != nil {
		return o.Zone, nil
	}
	load := OurZone
	if c.Zone != nil {
		load = c.Zone
	}
	zone, err = load()
	if err != nil && !o.Settings.Has("cron", "at", "until", "align") {
		return time.UTC, nil
	}
	return zone, err
}
