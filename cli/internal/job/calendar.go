package job

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// resolveCalendar gives d the schedule of its --cron or --align, if it has one.
func resolveCalendar(d *Definition, calendars when.Calendars) error {
	setting, ok := d.Settings.Given("cron", "align")
	if !ok {
		return nil
	}
	interval, isEvery, err := when.ParseEvery(setting.Value)
	var calendar *when.Calendar
	switch {
	case setting.Name == "align":
		calendar, err = when.Align(d.Schedule.Interval, d.Schedule.Zone)
	case !isEvery:
		calendar, err = calendars.Parse(setting.Value, d.Schedule.Zone)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}

	schedule := &d.Schedule
	if calendar != nil {
		schedule.Kind, schedule.Calendar = runner.OnCalendar, calendar
		d.Warnings = append(d.Warnings, calendar.Warnings()...)
		return nil
	}
	// "@every DUR" first runs after one interval, unless the first run is given.
	schedule.Kind, schedule.Interval = runner.FixedRate, interval
	if schedule.At.IsZero() && !d.Settings.Has("at", "after") {
		schedule.After = &interval
	}
	return nil
}

// calendarZone returns the zone that the value of --cron begins with, or nil.
func calendarZone(settings flags.Settings) (*time.Location, error) {
	cron, _ := settings.Given("cron")
	zone, _, err := when.CutZone(cron.Value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cron, err)
	}
	return zone, nil
}

// Calendar returns the calendar that the job follows, or nil if it has none.
func (d *Definition) Calendar() *when.Calendar {
	calendar, _ := d.Schedule.Calendar.(*when.Calendar)
	return calendar
}

// Describe returns the job's schedule in a few words, if it had the given interval.
func (d *Definition) Describe(interval time.Duration) string {
	switch d.Schedule.Kind {
	case runner.Once:
		return "once"
	case runner.OnCalendar:
		return d.Calendar().String()
	}
	return "every " + when.FormatDuration(interval)
}

// ScheduleInWords is [Definition.Describe] for where there is room to tell a fixed
// delay from a fixed rate.
func (d *Definition) ScheduleInWords() string {
	if d.Schedule.Kind == runner.FixedDelay {
		return when.FormatDuration(d.Schedule.Interval) + " after each run"
	}
	return d.Describe(d.Schedule.Interval)
}

// checkCronIsQuoted refuses a --cron that got only the first word of its value.
func checkCronIsQuoted(start flags.Line) error {
	if len(start.Settings) == 0 {
		return nil
	}
	last := start.Settings[len(start.Settings)-1]
	if last.Name != "cron" || strings.ContainsAny(last.Value, " \t") || when.CheckSchedule(last.Value, time.UTC) == nil {
		return nil
	}
	words := slices.Concat([]string{last.Value}, beforeOptions(start.Rest))
	n, _ := when.CutCalendar(words)
	switch {
	case n > 1:
		return problem.WithHint(fmt.Errorf("--cron: invalid calendar %q: it is only one word", last.Value),
			"quote the whole calendar, or leave out --cron, as in: every "+flags.Quote(words[:n]...)+" COMMAND")
	case looksNumeric(last.Value) || looksNumeric(start.Rest[0]):
		return problem.WithHint(fmt.Errorf("--cron: invalid cron expression %q: it is only one field", last.Value), quoteCronHint)
	}
	return nil
}

const quoteCronHint = "quote the whole expression, as in: every --cron '0 9 * * *' COMMAND"

// timeHint is for a time that stands where the interval would.
func timeHint(word string) string {
	hint := "for one run, write every --at " + flags.Quote(word) + " COMMAND"
	if n, _ := when.CutCalendar([]string{"day", "at", word}); n > 0 {
		hint += "; to repeat it, every day at " + flags.Quote(word) + " COMMAND"
	}
	return hint
}

// calendarHint returns what to write instead, if the command's first word names
// no program and seems to make a calendar of the interval before it, as in
// "every day 9am". Otherwise it returns "".
func calendarHint(interval flags.Setting, words []string) string {
	first := strings.ToLower(words[0])
	switch {
	case interval.Label == calendarLabel && (first == "except" || first == "but"):
		return "name the days on which it runs, as in: every mon-sat at 9am COMMAND"
	case interval.Label == calendarLabel && first == "in":
		return "give a zone with --tz, as in --tz Asia/Tokyo; for certain months, use a cron expression"
	case interval.Label != intervalLabel:
		return ""
	case first == "between" && len(words) >= 4:
		words = slices.Concat(words[1:2], []string{"to"}, words[3:])
	}
	text := strings.TrimPrefix(interval.Value, "1 ")
	if len(words) >= 4 && when.IsPlainCron(text+" "+strings.Join(words[:4], " ")) {
		return quoteCronHint
	}
	for _, preposition := range []string{"at", "on", "from"} {
		meant := slices.Concat(strings.Fields(text), []string{preposition}, beforeOptions(words))
		if n, _ := when.CutCalendar(meant); n > 0 {
			return "for a calendar, write: every " + flags.Quote(meant[:n]...) + " COMMAND"
		}
	}
	if n, err := when.CutCalendar(words); n > 0 || err != nil || looksNumeric(words[0]) && isTime(words[0]) {
		return "for a calendar, write it as in: every weekday at 9am COMMAND"
	}
	return ""
}
