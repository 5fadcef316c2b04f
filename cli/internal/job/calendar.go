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

// resolveCalendar gives d the calendar of its --cron or --align, if it has one.
func resolveCalendar(d *Definition, _ time.Time) (err error) {
	setting, ok := d.Settings.Given("cron", "align")
	if !ok {
		return nil
	}
	schedule := &d.Schedule
	schedule.Kind = runner.OnCalendar
	if setting.Name == "cron" {
		schedule.Calendar, err = when.ParseCron(setting.Value, schedule.Zone)
	} else {
		schedule.Calendar, err = when.Align(schedule.Interval, schedule.Zone)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	return nil
}

// Describe returns the job's schedule in a few words, if it had the given interval.
func (d *Definition) Describe(interval time.Duration) string {
	if d.Schedule.Kind == runner.Once {
		return "once"
	}
	if cron, ok := d.Settings.Given("cron"); ok {
		return "cron " + cron.Value
	}
	return "every " + when.FormatDuration(interval)
}

const cronHint = "use --cron, as in: every --cron '0 9 * * *' COMMAND"

func isCron(text string) bool {
	_, err := when.ParseCron(text, time.UTC)
	return err == nil
}

func isCalendarWord(word string) bool {
	calendar := strings.Fields("monday tuesday wednesday thursday friday saturday sunday weekday weekend month year morning night" +
		" hourly daily nightly weekly monthly yearly")
	return slices.Contains(calendar, strings.TrimSuffix(strings.ToLower(word), "s"))
}

// checkFirstOperand refuses a word that stands where the interval would, and is
// some other schedule or the rest of one.
func checkFirstOperand(before flags.Settings, word string) error {
	if n := len(before); n > 0 && before[n-1].Name == "cron" {
		expr := before[n-1].Value
		if !strings.ContainsAny(expr, " \t") && !isCron(expr) && (looksNumeric(expr) || looksNumeric(word)) {
			return problem.WithHint(fmt.Errorf("--cron: invalid cron expression %q: it is only one field", expr),
				"quote the whole expression, as in: every --cron '0 9 * * *' COMMAND")
		}
	}
	if before.Has(scheduling...) || isDuration(word) {
		return nil
	}
	switch {
	case strings.ContainsAny(word, " @") && isCron(word):
		return problem.WithHint(fmt.Errorf("%q is a calendar, not an interval", word),
			"write every --cron "+flags.Quote(word)+" COMMAND")
	case looksNumeric(word) && word[0] != '+' && isTime(word):
		return problem.WithHint(fmt.Errorf("%q is a time, not an interval", word),
			"for one run, write every --at "+flags.Quote(word)+" COMMAND; to repeat it, use --cron")
	}
	return nil
}

// calendarHint returns what to write instead, if the command's first word names
// no program and seems to belong to a calendar. Otherwise it returns "".
func calendarHint(before flags.Settings, words []string) string {
	afterInterval := len(before) > 0 && before[len(before)-1].Label == intervalLabel
	word := words[0]
	if isCalendarWord(word) && (afterInterval || !before.Has(scheduling...)) || afterInterval && looksNumeric(word) && isTime(word) {
		return cronHint
	}
	return ""
}
