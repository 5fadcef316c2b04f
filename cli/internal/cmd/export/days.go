package export

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/every/every/cli/internal/when"
)

// A dayTable gives, for each day of the month, the weekdays on which a calendar
// fires on that day. Days count from 1, at the month's start or back from its end.
type dayTable struct {
	weekdays [32]when.Set
	longest  int // the most days that any of the months has
}

// A sampleMonth is a month with the days on which a calendar fires in it.
type sampleMonth struct {
	length       int
	firstWeekday time.Weekday
	fires        when.Set
}

// sampleMonths returns each way in which the given months can fall on the week.
func sampleMonths(days *when.Days, months when.Set) (samples []sampleMonth) {
	const firstYear, yearsInCycle = 2001, 28
	for month := range months.All() {
		for year := firstYear; year < firstYear+yearsInCycle; year++ {
			first := time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
			sample := sampleMonth{first.AddDate(0, 1, -1).Day(), first.Weekday(), days.InMonth(year, first.Month())}
			if !slices.Contains(samples, sample) {
				samples = append(samples, sample)
			}
		}
	}
	return samples
}

func (m sampleMonth) weekday(date int) int { return (int(m.firstWeekday) + date - 1) % 7 }

func (m sampleMonth) index(date int, fromEnd bool) int {
	if fromEnd {
		return m.length - date + 1
	}
	return date
}

// furthestFromEnd is how far back from a month's end systemd can count.
const furthestFromEnd = 28

// tabulate returns the days and weekdays on which the calendar always fires.
func tabulate(samples []sampleMonth, fromEnd bool) (table dayTable) {
	var misses [32]when.Set
	for _, m := range samples {
		table.longest = max(table.longest, m.length)
		for date := 1; date <= m.length; date++ {
			if !m.fires.Has(date) {
				misses[m.index(date, fromEnd)] |= when.SetOf(m.weekday(date))
			}
		}
	}
	if fromEnd {
		table.longest = furthestFromEnd
	}
	for day := 1; day <= table.longest; day++ {
		table.weekdays[day] = when.AllWeekdays &^ misses[day]
	}
	return table
}

// covers reports whether the two tables together have every day that fires.
func covers(samples []sampleMonth, fromStart, fromEnd dayTable) bool {
	for _, m := range samples {
		for date := range m.fires.All() {
			if !(fromStart.weekdays[date] | fromEnd.weekdays[m.index(date, true)]).Has(m.weekday(date)) {
				return false
			}
		}
	}
	return true
}

// daysWith returns the days that have all the given weekdays: [when.AllDates] if
// that is every day there is.
func (t *dayTable) daysWith(weekdays when.Set) (days when.Set) {
	for day := 1; day <= t.longest; day++ {
		if t.weekdays[day]&weekdays == weekdays {
			days |= when.SetOf(day)
		}
	}
	if days.Len() == t.longest && t.longest > furthestFromEnd {
		return when.AllDates
	}
	return days
}

// weekdaySets returns each different set of weekdays in the table.
func (t *dayTable) weekdaySets() (sets []when.Set) {
	for _, weekdays := range t.weekdays {
		if weekdays != 0 && !slices.Contains(sets, weekdays) {
			sets = append(sets, weekdays)
		}
	}
	return sets
}

// A notation is how a target writes a set of numbers.
type notation struct {
	number  string // a format for fmt
	through string // between the ends of a range
}

// list returns "*" if the set is all, and otherwise its numbers and ranges.
func (n notation) list(set, all when.Set) string {
	if set == all {
		return "*"
	}
	return listRuns(set, n.through, func(i int) string { return fmt.Sprintf(n.number, i) })
}

// listRuns names a set's members, with three or more in a row as a range.
func listRuns(set when.Set, through string, name func(int) string) string {
	var parts []string
	members := slices.Collect(set.All())
	for len(members) > 0 {
		run := 1
		for run < len(members) && members[run] == members[0]+run {
			run++
		}
		if run < 3 {
			parts, members = append(parts, name(members[0])), members[1:]
		} else {
			parts, members = append(parts, name(members[0])+through+name(members[run-1])), members[run:]
		}
	}
	return strings.Join(parts, ",")
}
