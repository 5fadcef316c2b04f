package when

import (
	"math/bits"
	"time"
)

// A set holds small numbers: bit n is set if n is in it.
type set uint64

func (s set) has(n int) bool { return s>>n&1 != 0 }

// from returns the least member that is n or more, if there is one.
func (s set) from(n int) (int, bool) {
	rest := uint64(s) >> n
	return n + bits.TrailingZeros64(rest), rest != 0
}

// lastDay stands for L in a set of days of the month.
const lastDay = 0

// A Cron is a cron expression in a zone. It is safe for concurrent use.
type Cron struct {
	seconds, minutes, hours, days, months, weekdays set

	eitherDay    bool // a day need only be in days or in weekdays, not in both
	followsClock bool // skipped times do not happen, and repeated ones happen twice
	loc          *time.Location
}

// Next returns the first firing strictly after the given time, in c's zone.
//
// If the minute or the hour begins with *, c follows the clock through daylight
// saving. Otherwise skipped times happen once, at the jump, and a repeated time
// happens only the first time.
func (c *Cron) Next(after time.Time) time.Time {
	if c.followsClock {
		return nextShown(c, after, c.loc)
	}
	return nextFixed(c, after, c.loc)
}

func (c *Cron) first(from reading) (reading, bool) {
	from = from.plus(time.Second - 1)
	year, month, date := from.Date()
	clock, ok := c.firstClock(from.Clock())
	if ok && c.daysOf(year, month).has(date) {
		return readingOf(year, month, date, clock), true
	}
	clock, _ = c.firstClock(0, 0, 0)
	date++
	for last := year + searchYears; year <= last; year, month = year+1, time.January {
		for ; month <= time.December; month, date = month+1, 1 {
			if d, ok := c.daysOf(year, month).from(date); ok {
				return readingOf(year, month, d, clock), true
			}
		}
	}
	return reading{}, false
}

// firstClock returns c's first time of day from the given one on, if there is one.
func (c *Cron) firstClock(hour, minute, second int) (time.Duration, bool) {
	for h, ok := c.hours.from(hour); ok; h, ok = c.hours.from(h + 1) {
		if h > hour {
			minute, second = 0, 0
		}
		for m, ok := c.minutes.from(minute); ok; m, ok = c.minutes.from(m + 1) {
			if m > minute {
				second = 0
			}
			if s, ok := c.seconds.from(second); ok {
				return sinceMidnight(h, m, s), true
			}
		}
	}
	return 0, false
}

// daysOf returns the days of one month on which c fires.
func (c *Cron) daysOf(year int, month time.Month) set {
	if !c.months.has(int(month)) {
		return 0
	}
	length := daysIn(year, month)
	days := c.days
	if days.has(lastDay) {
		days |= 1 << length
	}
	// Six weeks from a Sunday, shifted so that the 1st falls on bit 1.
	const sundays = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 | 1<<35
	weekdays := (c.weekdays * sundays) >> readingOf(year, month, 1, 0).Weekday() << 1
	if c.eitherDay {
		days |= weekdays
	} else {
		days &= weekdays
	}
	return days & (1<<(length+1) - 2)
}

func daysIn(year int, month time.Month) int { return readingOf(year, month+1, 0, 0).Day() }

func sinceMidnight(hour, minute, second int) time.Duration {
	return time.Duration((hour*60+minute)*60+second) * time.Second
}
