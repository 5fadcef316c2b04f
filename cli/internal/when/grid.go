package when

import "time"

// A Grid is the times of day that are multiples of a duration.
type Grid struct {
	step time.Duration
	loc  *time.Location
}

// Align returns the grid of d on the clock in loc. d must divide a day.
func Align(d time.Duration, loc *time.Location) (*Grid, error) {
	if d <= 0 || day%d != 0 {
		return nil, hinted("align to an interval such as 10s, 15m or 6h, or use --cron",
			"%s does not divide a day", FormatDuration(d))
	}
	return &Grid{d, loc}, nil
}

// Next returns the grid's first time strictly after the given one, in its zone.
// A step of up to an hour follows the clock through daylight saving. With a
// longer one, skipped times happen once, at the jump, and a repeated time
// happens only the first time.
func (g *Grid) Next(after time.Time) time.Time {
	if g.step <= time.Hour {
		return nextShown(g, after, g.loc)
	}
	return nextFixed(g, after, g.loc)
}

func (g *Grid) first(from reading) (reading, bool) {
	return reading{from.Add(g.step - 1).Truncate(g.step)}, true
}
