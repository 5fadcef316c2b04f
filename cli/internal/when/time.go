package when

import (
	"errors"
	"fmt"
	"time"
)

// ParseTime reads a time as at(1) does, or as people type one, and returns it
// in loc, never before now.
//
// Hours and shorter units add elapsed time; days and longer move the calendar.
// A time of day that has passed means tomorrow, and a month and day before
// today's mean next year. What counts from the present ("tomorrow", "in 5
// minutes") counts from now exactly. A named day with no time of day takes the
// present hour and minute. A time in the present minute that cannot mean a later
// day ("10:20 today") means now.
func ParseTime(s string, now time.Time, loc *time.Location) (time.Time, error) {
	p := parser{scanner: scanner{src: s}}
	err := p.parse()
	if err == nil {
		var t time.Time
		if t, err = p.resolve(now.Round(0).In(loc)); err == nil {
			return t.In(loc), nil
		}
	}
	return time.Time{}, invalid("time", s, err,
		"write a time such as 17:00, 'tomorrow 9am', 'jul 31 10:00', '2027-07-31 10:00' or 'in 5 minutes'")
}

// A phrase is what a time says, before it is set against the present.
type phrase struct {
	clock    *clock         // nil for the present time of day
	zone     *time.Location // nil for the user's
	date     *date          // nil unless a date is named
	weekday  *time.Weekday  // alone, the next such day; with a date, a check on it
	thisWeek bool           // the weekday may be today
	pinned   bool           // a time of day that has passed stays on today, as with "today" or "+ 3 days"
	steps    []step
}

// A clock is a time of day, up to 24:00.
type clock struct {
	sinceMidnight time.Duration
	precision     time.Duration
}

type date struct {
	year    int
	hasYear bool
	month   time.Month
	day     int
}

// A step moves the calendar by months and days, and then adds elapsed time.
type step struct {
	months, days int
	elapsed      time.Duration
}

func (s step) movesCalendar() bool { return s.months != 0 || s.days != 0 }

func (p *phrase) resolve(now time.Time) (time.Time, error) {
	here := readingAt(now, now.Location())
	today := here.midnight()
	zone := p.zone
	if zone == nil {
		zone = now.Location()
	}
	c := clock{sinceMidnight: here.Sub(today.Time)}
	if p.clock != nil {
		c = *p.clock
	} else if p.date != nil || p.weekday != nil {
		c = clock{c.sinceMidnight.Truncate(time.Minute), time.Minute}
	}
	on := func(day reading) time.Time {
		r := day.plus(c.sinceMidnight)
		if p.clock == nil && day.Equal(today.Time) {
			// In a repeated hour, the present reading must not stand for its first time.
			return p.walk(r, now.Add(r.Sub(here.Time)), zone)
		}
		return p.walk(r, r.in(zone), zone)
	}

	var t time.Time
	switch {
	case p.date != nil:
		day, err := p.day(today, now, on)
		if err != nil {
			return t, err
		}
		t = on(day)
	case p.weekday != nil:
		ahead := (*p.weekday - today.Weekday() + 7) % 7
		if ahead == 0 && !p.thisWeek {
			ahead = 7
		}
		t = on(today.plus(time.Duration(ahead) * day))
	case p.clock != nil && !p.pinned:
		t = firstAfter(now, today, readingAt(now, zone).midnight(), on)
	default:
		t = on(today)
	}

	if t.Before(now) {
		if now.Sub(t) >= c.precision {
			return t, pastError(t, now)
		}
		t = now
	}
	return t, checkHorizon(t, now)
}

// firstAfter returns the first result of on that is after now, trying each day
// from today, as it is here or in the phrase's zone. A step back from just after
// midnight can need the day after tomorrow.
func firstAfter(now time.Time, today, zoneToday reading, on func(reading) time.Time) time.Time {
	d := zoneToday
	if today.Before(d.Time) {
		d = today
	}
	t := on(d)
	for last := zoneToday.Add(2 * day); !t.After(now) && d.Before(last); t = on(d) {
		d = d.plus(day)
	}
	return t
}

// walk takes the phrase's steps from the instant t, which the reading r stands for.
func (p *phrase) walk(r reading, t time.Time, zone *time.Location) time.Time {
	for _, s := range p.steps {
		if s.movesCalendar() {
			r = reading{r.AddDate(0, s.months, s.days)}
			t = r.in(zone)
		}
		if s.elapsed != 0 {
			t = t.Add(s.elapsed)
			r = readingAt(t, zone)
		}
	}
	return t
}

// day returns the day that the phrase's date names. on gives the phrase's result
// for a day, because, as in at, the year is chosen with the steps taken.
func (p *phrase) day(today reading, now time.Time, on func(reading) time.Time) (reading, error) {
	d := *p.date
	if !d.hasYear {
		d.year = today.Year()
		passed := d.month < today.Month() || d.month == today.Month() && d.day < today.Day()
		if day, err := d.reading(); err == nil {
			t := on(day).In(now.Location())
			steppedBack := len(p.steps) > 0 && t.Year() == today.Year() && t.YearDay() < today.YearDay()
			passed = steppedBack || passed && t.Before(now.Truncate(time.Minute))
		}
		if passed {
			d.year++
		}
	}
	day, err := d.reading()
	if err == nil && p.weekday != nil && day.Weekday() != *p.weekday {
		err = hinted("correct the date, or leave out the weekday", "%d %s %d is a %s, not a %s",
			d.day, lower(d.month), d.year, lower(day.Weekday()), lower(*p.weekday))
	}
	return day, err
}

// reading returns the start of d, or an error if there is no such date.
func (d date) reading() (reading, error) {
	if d.month < time.January || d.month > time.December {
		return reading{}, fmt.Errorf("there is no month %d", d.month)
	}
	if length := daysIn(d.year, d.month); d.day < 1 || d.day > length {
		return reading{}, hinted(fmt.Sprintf("%s %d has %d days", d.month, d.year, length),
			"%s has no day %d", lower(d.month), d.day)
	}
	return readingOf(d.year, d.month, d.day, 0), nil
}

func pastError(t, now time.Time) error {
	return hinted("that is "+t.In(now.Location()).Format(longLayout)+", and it is now "+now.Format(longLayout),
		"it is in the past")
}

const longLayout = "Mon 2 Jan 2006 15:04:05 MST"

func checkHorizon(t, now time.Time) error {
	last := reading{readingAt(now, now.Location()).AddDate(100, 0, 0)}
	if t.After(last.in(now.Location())) {
		return hinted("that is "+t.In(now.Location()).Format(longLayout), "it is over 100 years ahead")
	}
	return nil
}

// ParseStamp reads [[CC]YY]MMDDhhmm[.ss], the argument of at -t, as a time in
// loc. The year is now's unless given, and a time in the past is returned as it is.
func ParseStamp(s string, now time.Time, loc *time.Location) (time.Time, error) {
	t, err := readStamp(&scanner{src: s}, now.In(loc))
	if err != nil {
		return time.Time{}, invalid("time", s, err, "write [[CC]YY]MMDDhhmm[.ss], such as 202707311000 for 10:00 on 31 July 2027")
	}
	return t, nil
}

func readStamp(s *scanner, now time.Time) (time.Time, error) {
	second := 0
	if s.sees(0, "N.2") && s.peek(3).kind == end {
		second = s.peek(2).number()
	} else if !s.sees(0, "N") || s.peek(1).kind != end {
		return time.Time{}, errors.New("it is not digits, with or without a point and two more")
	}
	text := s.peek(0).text
	d := date{year: now.Year()}
	switch len(text) {
	case 8:
	case 10:
		// POSIX puts 69 in the last century here, though at's own grammar does not.
		d.year = 1969 + (pair(text, 0)+100-69)%100
	case 12:
		d.year = pair(text, 0)*100 + pair(text, 2)
	default:
		return time.Time{}, fmt.Errorf("it needs 8, 10 or 12 digits, and has %d", len(text))
	}
	text = text[len(text)-8:]
	d.month, d.day = time.Month(pair(text, 0)), pair(text, 2)
	day, err := d.reading()
	if err != nil {
		return time.Time{}, err
	}
	hour, minute := pair(text, 4), pair(text, 6)
	if err := checkClock(hour, minute, second); err != nil {
		return time.Time{}, err
	}
	t := day.plus(sinceMidnight(hour, minute, second)).in(now.Location())
	return t, checkHorizon(t, now)
}

// pair returns the value of the two digits at text[i].
func pair(text string, i int) int { return int(text[i]-'0')*10 + int(text[i+1]-'0') }

func checkClock(hour, minute, second int) error {
	switch {
	case hour > 23:
		return fmt.Errorf("there is no hour %d", hour)
	case minute > 59:
		return fmt.Errorf("there is no minute %d", minute)
	case second > 59:
		return fmt.Errorf("there is no second %d", second)
	}
	return nil
}
