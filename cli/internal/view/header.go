package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/when"
)

const (
	fresh     = 2 * time.Second // younger data is from "just now"
	countdown = 5 * time.Second // a shorter interval needs none
)

// drawTitle draws what runs on the left, and how it went on the right.
func (m *model) drawTitle(row []cells.Cell, now time.Time) {
	schedule := cells.Label(m.opts.Schedule+"  ", m.look.accent)
	// No row is wide enough for the rest of a long script.
	command := cells.Label(m.opts.Command[:min(len(m.opts.Command), 16*len(row))], m.look.strong)
	reserved := min(len(schedule)+min(len(command), 16)+2, len(row)/2)
	status := m.look.join(m.status(now), len(row)-reserved)
	alignRight(row, status)
	copy(row, m.look.shorten(append(schedule, command...), len(row)-len(status)-2))
}

func (m *model) status(now time.Time) (items []item) {
	r := m.last
	if m.past != nil {
		r = &m.past.run
	}
	if r != nil {
		items = append(items, m.outcome(r.Result), phrase(3, m.look.plain, when.Roughly(r.Duration)))
	}
	switch {
	case m.past != nil:
		return append(items, phrase(2, m.look.plain, fmt.Sprintf("run %d", r.number)), phrase(0, m.look.warn, clock(r.ended, now)))
	case m.slow(now):
		text := "running"
		if elapsed := now.Sub(m.running.started).Truncate(time.Second); elapsed > 0 {
			text += " " + when.Roughly(elapsed)
		}
		return append(items, phrase(0, m.look.warn, text))
	case r == nil:
		return append(items, phrase(0, m.look.plain, "waiting"))
	case now.Sub(r.ended) < fresh:
		return append(items, phrase(2, m.look.plain, "just now"))
	}
	return append(items, phrase(2, m.look.plain, when.Roughly(coarse(now.Sub(r.ended)))+" ago"))
}

func (m *model) outcome(r Result) item {
	switch {
	case r.TimedOut:
		return phrase(1, m.look.bad, m.look.failed+"timed out")
	case r.Stopped:
		return phrase(1, m.look.warn, "stopped")
	case r.Exit != 0:
		return phrase(1, m.look.bad, fmt.Sprintf("%sexit %d", m.look.failed, r.Exit))
	}
	return phrase(1, m.look.good, m.look.ok+"ok")
}

// clock writes t as a time of day, with the date if that is not today's.
func clock(t, now time.Time) string {
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 15:04:05")
}

// grain is the unit in which an age or a wait of d is shown.
func grain(d time.Duration) time.Duration {
	if d < time.Minute {
		return time.Second
	}
	return time.Minute
}

func coarse(d time.Duration) time.Duration { return d.Truncate(grain(d)) }

// drawRule draws the line under the title, with the strip of recent runs.
func (m *model) drawRule(row []cells.Cell, now time.Time) {
	rule := cells.Label(m.look.rule, m.look.faint)[0]
	for x := range row {
		row[x] = rule
	}
	var state []cells.Cell
	if m.paused {
		state = cells.Label(" paused ", m.look.badge)
	} else if wait, ok := m.wait(now); ok {
		state = cells.Label("next in "+when.Roughly(coarse(wait))+" ", m.look.faint)
	}
	cells.Copy(row, state, 0)
	if m.last != nil {
		number := cells.Label(fmt.Sprintf(" run %d", m.last.number), m.look.faint)
		if room := min(len(row)-len(state)-len(number)-2, len(row)/2); room > 0 {
			alignRight(row, slices.Concat([]cells.Cell{cells.Blank()}, m.strip(room), number))
		}
	}
}

// wait returns the time to the next run, plus a second so that it counts down
// to 1, if the wait is a long one.
func (m *model) wait(now time.Time) (time.Duration, bool) {
	return m.next.Sub(now) + time.Second - 1, m.longWait() && m.next.After(now) && !m.paused && m.release == nil
}

func (m *model) longWait() bool {
	return m.running == nil && !m.next.IsZero() && (m.last == nil || m.next.Sub(m.last.ended) >= countdown-slowRun)
}

// strip returns a bar for each of the last runs, as high as it was long.
func (m *model) strip(width int) (row []cells.Cell) {
	runs := m.recent[max(len(m.recent)-width, 0):]
	durations := make([]time.Duration, len(runs))
	for i, r := range runs {
		durations[i] = r.Duration
	}
	slices.Sort(durations)
	// A usual run stays low, so that a slow one stands out.
	top := max(durations[len(runs)-1], 3*durations[(len(runs)-1)/2], 1)
	bars := cells.Label(m.look.bars, m.look.good)
	for _, r := range runs {
		bar := bars[int(float64(max(r.Duration, 0))/float64(top)*float64(len(bars)-1))]
		if r.failed() {
			if bar.Style = m.look.bad; !m.look.color {
				bar.Text = "x"
			}
		}
		row = append(row, bar)
	}
	return row
}

// nextTick returns when the passing of time next changes the screen, or the
// zero time if it does not.
func (m *model) nextTick(now time.Time) (next time.Time) {
	in := func(d time.Duration) {
		if t := now.Add(d); d > 0 && (next.IsZero() || t.Before(next)) {
			next = t
		}
	}
	in(m.flash.until.Sub(now))
	in(m.notice.until.Sub(now))
	if m.running != nil {
		in(slowRun - now.Sub(m.running.started))
	}
	header := m.layout().header
	if wait, ok := m.wait(now); ok && header > 1 {
		in(wait%grain(wait) + 1)
	}
	switch {
	case header == 0 || m.past != nil:
	case m.slow(now):
		in(time.Second - now.Sub(m.running.started)%time.Second)
	case m.last != nil:
		age := now.Sub(m.last.ended)
		in(max(grain(age)-age%grain(age), fresh-age))
	}
	return next
}
