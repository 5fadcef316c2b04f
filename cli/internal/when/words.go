package when

import (
	"fmt"
	"strings"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// Unit returns the length of a unit word such as "minutes", "sec" or "w".
// Months and years have no fixed length, and are not units.
func Unit(word string) (time.Duration, bool) {
	switch strings.ToLower(word) {
	case "ns", "nsec", "nsecs", "nanosecond", "nanoseconds":
		return time.Nanosecond, true
	case "us", "µs", "μs", "usec", "usecs", "microsecond", "microseconds":
		return time.Microsecond, true
	case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return day, true
	case "w", "wk", "wks", "week", "weeks":
		return week, true
	}
	return 0, false
}

// monthsIn returns the months in a lower-case unit word, or 0 if it is not a
// word for months or years.
func monthsIn(word string) int {
	switch word {
	case "mo", "mos", "mon", "mons", "mth", "mths", "month", "months":
		return 1
	case "y", "yr", "yrs", "year", "years":
		return 12
	}
	return 0
}

func monthNamed(word string) (time.Month, bool) {
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) {
			return m, true
		}
	}
	return time.September, strings.EqualFold(word, "sept")
}

func weekdayNamed(word string) (time.Weekday, bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if name := d.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) {
			return d, true
		}
	}
	switch strings.ToLower(word) {
	case "tues":
		return time.Tuesday, true
	case "weds":
		return time.Wednesday, true
	case "thur", "thurs":
		return time.Thursday, true
	}
	return 0, false
}

// lower is a month's or weekday's name as an error line spells it.
func lower(n fmt.Stringer) string {
	return strings.ToLower(n.String())
}
