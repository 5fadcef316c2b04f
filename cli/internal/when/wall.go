package when

import "time"

// A reading is what a wall clock shows, kept as a time in UTC so that no
// daylight saving disturbs its arithmetic. This file maps readings to instants:
// a zone's clock skips some readings and shows others twice.
type reading struct{ time.Time }

// maxOffset exceeds every zone's distance from UTC, and every jump of a clock.
const maxOffset = 26 * time.Hour

// searchYears bounds the search for a calendar's next time. The rarest date, a
// leap day on a given weekday, comes round within 40 years.
const searchYears = 100

func readingOf(year int, month time.Month, date int, sinceMidnight time.Duration) reading {
	return reading{time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Add(sinceMidnight)}
}

// readingAt returns what the clock in loc shows at t.
func readingAt(t time.Time, loc *time.Location) reading {
	_, offset := t.In(loc).Zone()
	return reading{t.UTC().Add(time.Duration(offset) * time.Second)}
}

func (r reading) plus(d time.Duration) reading { return reading{r.Add(d)} }

func (r reading) midnight() reading { return reading{r.Truncate(day)} }

// A stretch is a time during which a zone's clock does not jump.
type stretch struct {
	offset time.Duration
	end    time.Time // zero if it has none
}

// stretchAt returns the stretch that t is in. Its end is after t.
func stretchAt(t time.Time, loc *time.Location) stretch {
	t = t.In(loc)
	_, offset := t.Zone()
	_, end := t.ZoneBounds()
	if !end.IsZero() && !end.After(t) {
		// Under a zone's rule for the future, package time ends a leap year a day early.
		end = t.Truncate(day).Add(day)
	}
	return stretch{time.Duration(offset) * time.Second, end}
}

func (s stretch) lasts(t time.Time) bool      { return s.end.IsZero() || t.Before(s.end) }
func (s stretch) reading(t time.Time) reading { return reading{t.UTC().Add(s.offset)} }
func (s stretch) instant(r reading) time.Time { return r.Add(-s.offset) }

// in returns the first instant at which the clock in loc shows r or later: the
// jump for a skipped reading, and the first time for a repeated one.
func (r reading) in(loc *time.Location) time.Time {
	for from := r.Add(-maxOffset); ; {
		s := stretchAt(from, loc)
		t := s.instant(r)
		if t.Before(from) {
			t = from
		}
		if s.lasts(t) {
			return t.In(loc)
		}
		from = s.end
	}
}

// A pattern is a set of readings.
type pattern interface {
	// first returns the earliest one that is not before from, if there is one.
	first(from reading) (reading, bool)
}

// nextFixed returns the first instant after t at which the clock in loc reaches
// a reading of p for the first time, or the zero time.
func nextFixed(p pattern, t time.Time, loc *time.Location) time.Time {
	// The clock may have shown later readings than t's, if it has just gone back.
	fresh := readingAt(t, loc).plus(1)
	for s := stretchAt(t.Add(-maxOffset), loc); !s.lasts(t); s = stretchAt(s.end, loc) {
		if r := s.reading(s.end); r.After(fresh.Time) {
			fresh = r
		}
	}
	r, ok := p.first(fresh)
	if !ok {
		return time.Time{}
	}
	return r.in(loc)
}

// nextShown returns the first instant after t at which the clock in loc shows a
// reading of p, or the zero time.
func nextShown(p pattern, t time.Time, loc *time.Location) time.Time {
	limit := t.UTC().AddDate(searchYears, 0, 0)
	for from := t.Add(1); from.Before(limit); {
		s := stretchAt(from, loc)
		r, ok := p.first(s.reading(from))
		if !ok {
			break
		}
		next := s.instant(r)
		if s.lasts(next) {
			return next.In(loc)
		}
		// A jump that is far from both ends cannot bring a match any nearer.
		if near := next.Add(-2 * maxOffset); s.end.Sub(from) > 2*maxOffset && near.After(s.end) {
			from = near
		} else {
			from = s.end
		}
	}
	return time.Time{}
}
