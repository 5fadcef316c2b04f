package export

import (
	"errors"
	"strings"
	"time"

	"github.com/every/every/cli/internal/when"
)

var systemdNotation = notation{number: "%02d", through: ".."}

var errNoEvents = errors.New("its days depend on the length of the month in a way that it cannot write")

// calendarEvents returns values for OnCalendar that together have exactly the
// calendar's times, but for its zone.
func calendarEvents(calendar *when.Calendar) (events []string, err error) {
	rules, err := calendar.Rules()
	if err != nil {
		return nil, err
	}
	for _, rule := range rules {
		dates, ok := eventDates(&rule.Days)
		if !ok {
			return nil, errNoEvents
		}
		n := systemdNotation
		clock := n.list(rule.Hours, when.AllHours) + ":" + n.list(rule.Minutes, when.AllMinutes) + ":" + n.list(rule.Seconds, when.AllSeconds)
		for _, date := range dates {
			events = append(events, date+" "+clock)
		}
	}
	return events, nil
}

// eventDates returns the weekday and date parts of events that have exactly the
// given days. In an event both parts must match, so "either" takes two.
func eventDates(days *when.Days) (dates []string, ok bool) {
	if days.Weekly() {
		return []string{eventWeekdays(days.Weekdays) + "*-*-*"}, true
	}
	if dates, ok := eventDatesIn(days, days.Months); ok {
		return dates, true
	}
	for _, sameLength := range []when.Set{when.SetOf(1, 3, 5, 7, 8, 10, 12), when.SetOf(4, 6, 9, 11), when.SetOf(2)} {
		more, ok := eventDatesIn(days, days.Months&sameLength)
		if !ok {
			return nil, false
		}
		dates = append(dates, more...)
	}
	return dates, true
}

// eventDatesIn counts days from the start of the months, from their end, or both.
func eventDatesIn(days *when.Days, months when.Set) (dates []string, ok bool) {
	samples := sampleMonths(days, months)
	fromStart, fromEnd := tabulate(samples, false), tabulate(samples, true)
	switch {
	case covers(samples, fromStart, dayTable{}):
		fromEnd = dayTable{}
	case covers(samples, dayTable{}, fromEnd):
		fromStart = dayTable{}
	case !covers(samples, fromStart, fromEnd):
		return nil, false
	}
	month := "*-" + systemdNotation.list(months, when.AllMonths)
	for _, weekdays := range fromStart.weekdaySets() {
		dates = append(dates, eventWeekdays(weekdays)+month+"-"+systemdNotation.list(fromStart.daysWith(weekdays), when.AllDates))
	}
	for _, weekdays := range fromEnd.weekdaySets() {
		// After ~, systemd 252 refuses some lists whose parts it takes one by one.
		for part := range strings.SplitSeq(systemdNotation.list(fromEnd.daysWith(weekdays), when.AllDates), ",") {
			dates = append(dates, eventWeekdays(weekdays)+month+"~"+part)
		}
	}
	return dates, true
}

// eventWeekdays returns words such as "Mon..Fri ", or "" for all. systemd's week
// begins on Monday.
func eventWeekdays(weekdays when.Set) string {
	if weekdays == when.AllWeekdays {
		return ""
	}
	fromMonday := (weekdays>>1 | weekdays<<6) & when.AllWeekdays
	return listRuns(fromMonday, "..", func(i int) string { return time.Weekday((i + 1) % 7).String()[:3] }) + " "
}

// instantEvent returns the event of one instant. Near a change of the clock, a
// local time may be ambiguous, so it is written in UTC.
func instantEvent(t time.Time, zone string) string {
	start, end := t.ZoneBounds()
	const near = 3 * time.Hour
	if zone == "" || !start.IsZero() && t.Sub(start) < near || !end.IsZero() && end.Sub(t) < near {
		t, zone = t.UTC(), "UTC"
	}
	return t.Format("2006-01-02 15:04:05.999999 ") + zone
}
