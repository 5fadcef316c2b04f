package runner

import (
	"time"

	"github.com/every/every/queue"
)

// A Schedule says when runs are due. The zero value is a single run, at once.
type Schedule struct {
	Kind    Kind
	CatchUp CatchUp
	// Interval is the period or the delay, and the first wait of a backoff.
	Interval time.Duration
	Calendar Calendar
	// At, or else After, sets the first run. With neither it is immediate, or
	// the calendar's next time.
	At    time.Time
	After *time.Duration
	// Zone is the zone of the times that are reported; nil means local time.
	Zone *time.Location

	// Overlap is how many runs may be in progress at once; 0 means 1.
	Overlap int
	// Jitter puts each run off by a random time up to this.
	Jitter time.Duration
	// Backoff, if positive, makes the wait after a failed run Interval, doubling
	// with each further failure up to Backoff.
	Backoff time.Duration
}

// Kind is how one run follows another.
type Kind uint8

const (
	// Once is a single run.
	Once Kind = iota
	// FixedRate makes run n due n intervals after the first, in elapsed time.
	FixedRate
	// FixedDelay makes each run due an interval after the last one ended.
	FixedDelay
	// OnCalendar follows a [Calendar], by the wall clock.
	OnCalendar
)

// A Calendar is an endless set of wall-clock times.
type Calendar interface {
	// Next returns the first time strictly after the given one.
	Next(after time.Time) time.Time
}

// CatchUp is what happens to due times that passed during a slow run, a stop or
// a suspend.
type CatchUp uint8

const (
	// CatchUpOnce makes one run at once for all of them.
	CatchUpOnce = CatchUp(queue.MissedOnce)
	// CatchUpNone waits for the next. A single run over a minute late is dropped.
	CatchUpNone = CatchUp(queue.MissedSkip)
	// CatchUpAll makes up each one.
	CatchUpAll = CatchUp(queue.MissedAll)
)
