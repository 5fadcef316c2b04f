package when

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// A clockReplay is a few days on a zone's clock, minute by minute. It knows nothing
// of the code under test: it only asks package time what the clock shows.
type clockReplay struct {
	loc      *time.Location
	instants []time.Time
	shown    []time.Time // what the clock shows at each instant, as if in UTC
}

// forEachChange calls f with a clockReplay around each change of some awkward clocks.
func forEachChange(t *testing.T, f func(t *testing.T, replay clockReplay, rng *rand.Rand)) {
	for i, c := range []struct {
		zone string
		year int
	}{
		{"America/New_York", 2027},
		{"Europe/Berlin", 2040},                // by the rule for the future, in a leap year
		{"Australia/Lord_Howe", 2027},          // by half an hour
		{"America/Santiago", 2027},             // at midnight, back into the day before
		{"America/Havana", 2027},               // at midnight, which happens twice
		{"Antarctica/Troll", 2027},             // by two hours
		{"Pacific/Chatham", 2027},              // at 02:45
		{"Africa/Casablanca", 2023},            // twice within six weeks
		{"Pacific/Apia", 2011},                 // by a whole day
		{"AEST-10AEDT,M10.1.0,M4.1.0/3", 2028}, // by a POSIX rule
	} {
		t.Run(c.zone, func(t *testing.T) {
			loc, rng := zone(t, c.zone), rand.New(rand.NewPCG(uint64(i), 1))
			from, to := time.Date(c.year, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(c.year+1, 1, 1, 0, 0, 0, 0, time.UTC)
			changes := 0
			for at := from; at.Before(to); at = at.Add(day) {
				_, before := at.In(loc).Zone()
				if _, after := at.Add(day).In(loc).Zone(); before != after {
					changes++
					f(t, replayAround(at, loc), rng)
				}
			}
			if changes < 2 {
				t.Errorf("the clock changed %d times", changes)
			}
			f(t, replayAround(to, loc), rng)
		})
	}
}

func replayAround(middle time.Time, loc *time.Location) clockReplay {
	replay := clockReplay{loc: loc}
	for at := middle.Add(-2 * day); at.Before(middle.Add(3 * day)); at = at.Add(time.Minute) {
		l := at.In(loc)
		replay.instants = append(replay.instants, at)
		replay.shown = append(replay.shown, time.Date(l.Year(), l.Month(), l.Day(), l.Hour(), l.Minute(), 0, 0, time.UTC))
	}
	return replay
}

// firings plays the clock. A job that follows it fires whenever it shows
// a match. Any other fires when the clock first reaches or passes a match.
func (replay clockReplay) firings(matches func(time.Time) bool, followsClock bool) []time.Time {
	var all []time.Time
	reached := replay.shown[0]
	for i := 1; i < len(replay.shown); i++ {
		fires := followsClock && matches(replay.shown[i])
		for !followsClock && reached.Before(replay.shown[i]) {
			reached = reached.Add(time.Minute)
			fires = fires || matches(reached)
		}
		if fires {
			all = append(all, replay.instants[i])
		}
	}
	return all
}

// check holds next equal to firings, from each firing and from times between.
func (replay clockReplay) check(t *testing.T, name string, next func(time.Time) time.Time, firings []time.Time, rng *rand.Rand) {
	t.Helper()
	first, last := replay.instants[0], replay.instants[len(replay.instants)-1]
	starts := append([]time.Time{first}, firings...)
	for at := first; at.Before(last); at = at.Add(time.Duration(rng.Int64N(int64(time.Hour)))) {
		starts = append(starts, at)
	}
	for _, after := range starts {
		got := next(after)
		i, _ := slices.BinarySearchFunc(firings, after.Add(1), time.Time.Compare)
		if i == len(firings) && !got.After(last) || i < len(firings) && !got.Equal(firings[i]) || got.Location() != replay.loc {
			t.Fatalf("%s after %v = %v; the simulation has %v", name, after.In(replay.loc), got, firings[i:min(i+1, len(firings))])
		}
	}
}

// randomField returns the text of a cron field, and the values that it stands
// for. It favours values near the given one.
func randomField(rng *rand.Rand, least, most, near int) (string, map[int]bool) {
	var items []string
	values := map[int]bool{}
	for range 1 + rng.IntN(2) {
		from := min(max(near+rng.IntN(5)-2, least), most)
		to, step := from+rng.IntN(most-from+1), 1
		switch rng.IntN(7) {
		case 0:
			from, to = least, most
			items = append(items, "*")
		case 1:
			from, to, step = least, most, 1+rng.IntN(most/2)
			items = append(items, fmt.Sprintf("*/%d", step))
		case 2:
			items = append(items, fmt.Sprintf("%d-%d", from, to))
		case 3:
			step = 1 + rng.IntN(9)
			items = append(items, fmt.Sprintf("%d-%d/%d", from, to, step))
		case 4:
			wrapped := least + 1 + rng.IntN(2)
			if from <= wrapped || from == most {
				items = append(items, fmt.Sprintf("%d-%d", from, to))
				break
			}
			to = most
			items = append(items, fmt.Sprintf("%d-%d", from, wrapped))
			for v := least; v <= wrapped; v++ {
				values[v] = true
			}
		default:
			to = from
			items = append(items, fmt.Sprint(from))
		}
		for v := from; v <= to; v += step {
			values[v] = true
		}
	}
	return strings.Join(items, ","), values
}

func TestCronEqualsSimulation(t *testing.T) {
	forEachChange(t, func(t *testing.T, replay clockReplay, rng *rand.Rand) {
		middle, fired := replay.shown[len(replay.shown)/2], 0
		for range 60 {
			minute, minutes := randomField(rng, 0, 59, rng.IntN(4)*15)
			hour, hours := randomField(rng, 0, 23, []int{1, 2, 23}[rng.IntN(3)])
			date, dates := randomField(rng, 1, 31, middle.Day())
			month, months := randomField(rng, 1, 12, int(middle.Month()))
			weekday, weekdays := randomField(rng, 0, 7, rng.IntN(8))
			month, months[int(middle.Month())] = fmt.Sprintf("%s,%d", month, middle.Month()), true
			last := rng.IntN(3) == 0 || middle.Day() > 28
			if last {
				date += ",L"
			}
			matches := func(r time.Time) bool {
				if !minutes[r.Minute()] || !hours[r.Hour()] || !months[int(r.Month())] {
					return false
				}
				byDate := dates[r.Day()] || last && r.AddDate(0, 0, 1).Day() == 1
				byWeekday := weekdays[int(r.Weekday())] || r.Weekday() == time.Sunday && weekdays[7]
				if date[0] == '*' || weekday[0] == '*' {
					return byDate && byWeekday
				}
				return byDate || byWeekday
			}
			expr := strings.Join([]string{minute, hour, date, month, weekday}, " ")
			c, err := ParseCron(expr, replay.loc)
			if err != nil {
				t.Fatal(err)
			}
			firings := replay.firings(matches, minute[0] == '*' || hour[0] == '*')
			fired += len(firings)
			replay.check(t, expr, c.Next, firings, rng)
		}
		if fired < 100 {
			t.Errorf("only %d firings were compared", fired)
		}
	})
}

func TestPhrasesEqualSimulation(t *testing.T) {
	forEachChange(t, func(t *testing.T, replay clockReplay, rng *rand.Rand) {
		fired := 0
		for range 30 {
			m := randomPhrase(rng)
			c, err := ParseCalendar(m.text, replay.loc)
			if err != nil {
				t.Fatal(err)
			}
			firings := replay.firings(m.matches, m.followsClock)
			fired += len(firings)
			replay.check(t, m.text, c.Next, firings, rng)
		}
		if fired < 100 {
			t.Errorf("only %d firings were compared", fired)
		}
	})
}

func TestAlignEqualsSimulation(t *testing.T) {
	forEachChange(t, func(t *testing.T, replay clockReplay, rng *rand.Rand) {
		for minutes := 1; minutes <= 24*60; minutes++ {
			if 24*60%minutes != 0 {
				continue
			}
			step := time.Duration(minutes) * time.Minute
			g, err := Align(step, replay.loc)
			if err != nil {
				t.Fatal(err)
			}
			matches := func(r time.Time) bool { return (r.Hour()*60+r.Minute())%minutes == 0 }
			replay.check(t, step.String(), g.Next, replay.firings(matches, minutes <= 60), rng)
		}
	})
}
