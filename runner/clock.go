package runner

import (
	"sync/atomic"
	"time"

	"github.com/every/every/queue"
)

// clocks reads two clocks: the wall clock, and a steady one that showed the
// same at the start and that nobody can set.
type clocks struct {
	source queue.Clock
	origin time.Time // the steady clock when source.Elapsed was 0
	skew   atomic.Int64
}

// skewNoise is how far two readings may disagree before the wall clock is taken
// to have been set. Ignoring less keeps due times exact multiples of a period.
const skewNoise = 5 * time.Millisecond

func newClocks(source queue.Clock) *clocks {
	return &clocks{source: source, origin: source.Now().Add(-source.Elapsed())}
}

func (c *clocks) read() reading {
	now := reading{steady: c.origin.Add(c.source.Elapsed()), wall: c.source.Now(), skew: time.Duration(c.skew.Load())}
	if skew := now.wall.Sub(now.steady); (skew - now.skew).Abs() > skewNoise {
		// A thread that lost the processor between the two looks the same.
		if c.origin.Add(c.source.Elapsed()).Sub(now.steady) > skewNoise {
			return c.read()
		}
		now.skew = skew
		c.skew.Store(int64(skew))
	}
	return now
}

func (c *clocks) due(m moment) queue.Due {
	if m.onWall {
		return queue.At(m.t)
	}
	return queue.AtElapsed(m.t.Sub(c.origin))
}

// A moment is a time on one of the two clocks.
type moment struct {
	t      time.Time
	onWall bool
}

func (m moment) add(d time.Duration) moment { return moment{m.t.Add(d), m.onWall} }

// A reading is what both clocks showed at one instant.
type reading struct {
	wall, steady time.Time
	skew         time.Duration // how far the wall clock has been set ahead
}

func (r reading) moment() moment { return moment{t: r.steady} }

func (r reading) add(d time.Duration) reading {
	return reading{wall: r.wall.Add(d), steady: r.steady.Add(d), skew: r.skew}
}

// since returns how long ago m was: negative if it is to come.
func (r reading) since(m moment) time.Duration {
	if m.onWall {
		return r.wall.Sub(m.t)
	}
	return r.steady.Sub(m.t)
}

// wallTime returns what the wall clock shows at m, unless it is set meanwhile.
func (r reading) wallTime(m moment) time.Time {
	if m.onWall {
		return m.t
	}
	return m.t.Add(r.skew)
}

// onSteady returns m as a time that setting the wall clock does not move.
func (r reading) onSteady(m moment) moment { return moment{t: r.wallTime(m).Add(-r.skew)} }
