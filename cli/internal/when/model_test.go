package when

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// A model is the text of a calendar, and a slow and obvious test of whether a
// wall time, in whole minutes, is on it.
type model struct {
	text         string
	matches      func(time.Time) bool
	followsClock bool
}

// A dayModel is the words for some days, and a test of whether a day is one.
type dayModel struct {
	text    string
	matches func(time.Time) bool
}

func pick[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

func isWorkday(t time.Time) bool { return t.Weekday() != time.Saturday && t.Weekday() != time.Sunday }

// inSameMonth reports whether the day so many days after t is in t's month.
func inSameMonth(t time.Time, days int) bool { return t.AddDate(0, 0, days).Month() == t.Month() }

// isNth reports whether t is the nth of its weekday in its month; 6 means the last.
func isNth(t time.Time, n int) bool {
	if n == 6 {
		return !inSameMonth(t, 7)
	}
	return inSameMonth(t, -7*(n-1)) && !inSameMonth(t, -7*n)
}

func isDaysBeforeLast(t time.Time, n int) bool { return inSameMonth(t, n) && !inSameMonth(t, n+1) }

// isWorkdayNearest reports whether t is, of its month's workdays, the nearest to
// a day that isTarget accepts.
func isWorkdayNearest(t time.Time, isTarget func(time.Time) bool) bool {
	for offset := -2; offset <= 2; offset++ {
		target := t.AddDate(0, 0, offset)
		if !inSameMonth(t, offset) || !isTarget(target) {
			continue
		}
		for _, away := range []int{0, -1, 1, -2, 2} {
			if inSameMonth(target, away) && isWorkday(target.AddDate(0, 0, away)) {
				return away == -offset
			}
		}
	}
	return false
}

func randomWeekdays(rng *rand.Rand) dayModel {
	a, b := time.Weekday(rng.IntN(7)), time.Weekday(rng.IntN(7))
	return pick(rng,
		dayModel{"day", func(time.Time) bool { return true }},
		dayModel{"weekdays", isWorkday},
		dayModel{"weekend", func(t time.Time) bool { return !isWorkday(t) }},
		dayModel{fmt.Sprintf("%ss and %.3s", a, b), func(t time.Time) bool { return t.Weekday() == a || t.Weekday() == b }},
		dayModel{fmt.Sprintf("%.3s-%.3s", a, b), func(t time.Time) bool { return (t.Weekday()-a+7)%7 <= (b-a+7)%7 }},
	)
}

func randomDays(rng *rand.Rand) dayModel {
	weekly := randomWeekdays(rng)
	weekday, n := time.Weekday(rng.IntN(7)), 1+rng.IntN(6)
	nth := []string{"first", "2nd", "third", "4th", "fifth", "last"}[n-1]
	date, month := 1+rng.IntN(31), time.Month(1+rng.IntN(12))
	return pick(rng, weekly, weekly,
		dayModel{"week on " + weekly.text, weekly.matches},
		dayModel{fmt.Sprint(nth, " ", weekday), func(t time.Time) bool { return t.Weekday() == weekday && isNth(t, n) }},
		dayModel{fmt.Sprintf("month on the %dth and last day", date), func(t time.Time) bool { return t.Day() == date || isDaysBeforeLast(t, 0) }},
		dayModel{fmt.Sprint("year on ", month, " ", min(date, 29)), func(t time.Time) bool { return t.Month() == month && t.Day() == min(date, 29) }},
	)
}

const minutesPerDay = 24 * 60

// randomMinute favours the hours in which clocks change.
func randomMinute(rng *rand.Rand) int {
	return pick(rng, 0, 1, 2, 3, 23, rng.IntN(24))*60 + pick(rng, 0, 30, 45, rng.IntN(60))
}

func clockText(minute int) string { return fmt.Sprintf("%d:%02d", minute/60, minute%60) }

// onDays returns a test for the times that are some minutes after the midnight
// that begins one of days.
func onDays(days dayModel, isTime func(minute int) bool) func(time.Time) bool {
	return func(t time.Time) bool {
		minute := t.Hour()*60 + t.Minute()
		return isTime(minute) && days.matches(t) || isTime(minute+minutesPerDay) && days.matches(t.AddDate(0, 0, -1))
	}
}

func randomPhrase(rng *rand.Rand) model {
	a, b := randomMinute(rng), randomMinute(rng)
	days := randomWeekdays(rng)
	switch rng.IntN(4) {
	case 0:
		text := fmt.Sprintf("hour at :%02d,:%02d on %s", a%60, b%60, days.text)
		return model{text, onDays(days, func(m int) bool { return m < minutesPerDay && (m%60 == a%60 || m%60 == b%60) }), true}
	case 1:
		step := pick(rng, 10, 45, 60, 90, 120, minutesPerDay)
		text := fmt.Sprintf("%dm on %s", step, days.text)
		return model{text, onDays(days, func(m int) bool { return m < minutesPerDay && m%step == 0 }), step <= 60}
	case 2:
		step, length := pick(rng, 7, 30, 60, 61, 150), 1+rng.IntN(minutesPerDay-1)
		text := fmt.Sprintf("%d minutes from %s to %s on %s", step, clockText(a), clockText((a+length)%minutesPerDay), days.text)
		return model{text, onDays(days, func(m int) bool { return a <= m && m <= a+length && (m-a)%step == 0 }), step <= 60}
	}
	days, b = randomDays(rng), pick(rng, b, b, b, minutesPerDay)
	text := fmt.Sprintf("%s at %s and %s", days.text, clockText(a), clockText(b))
	return model{text, onDays(days, func(m int) bool { return m == a || m == b }), false}
}

// randomDayFields returns a day of month, a month and a weekday for cron.
func randomDayFields(rng *rand.Rand) dayModel {
	n, weekday, nth := 1+rng.IntN(28), time.Weekday(rng.IntN(7)), 1+rng.IntN(5)
	always := dayModel{"*", func(time.Time) bool { return true }}
	isLast := func(t time.Time) bool { return isDaysBeforeLast(t, 0) }
	near := pick(rng, 1, 2, n, 30, 31)
	dates := pick(rng, always,
		dayModel{fmt.Sprint("L,", n), func(t time.Time) bool { return isLast(t) || t.Day() == n }},
		dayModel{fmt.Sprint("L-", n+2), func(t time.Time) bool { return isDaysBeforeLast(t, n+2) }},
		dayModel{"LW", func(t time.Time) bool { return isWorkdayNearest(t, isLast) }},
		dayModel{fmt.Sprint(near, "W"), func(t time.Time) bool {
			return isWorkdayNearest(t, func(t time.Time) bool { return t.Day() == near })
		}},
	)
	weekdays := pick(rng, always, dayModel{"?", always.matches}, dayModel{"mon-fri", isWorkday},
		dayModel{fmt.Sprintf("%d#%d", weekday, nth), func(t time.Time) bool { return t.Weekday() == weekday && isNth(t, nth) }},
		dayModel{fmt.Sprintf("%.3sL", weekday), func(t time.Time) bool { return t.Weekday() == weekday && isNth(t, 6) }},
	)
	return dayModel{dates.text + " * " + weekdays.text, func(t time.Time) bool {
		if dates.text == "*" || strings.ContainsAny(weekdays.text, "*?") {
			return dates.matches(t) && weekdays.matches(t)
		}
		return dates.matches(t) || weekdays.matches(t)
	}}
}

func parseCalendar(t testing.TB, text string) *Calendar {
	t.Helper()
	c, err := ParseCalendar(text, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDaysEqualWalk(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		fields, words := randomDayFields(rng), randomDays(rng)
		for text, matches := range map[string]func(time.Time) bool{"0 12 " + fields.text: fields.matches, words.text + " at noon": words.matches} {
			c := parseCalendar(t, text)
			start := time.Date(2020+rng.IntN(90), 1, 1, 12, 0, 0, 0, time.UTC)
			next := c.Next(start.Add(-1))
			for date := start; date.Year() < start.Year()+5; date = date.AddDate(0, 0, 1) {
				if matches(date) != next.Equal(date) {
					t.Fatalf("%q: the next time is %v, but the walk says %v of %v", text, next, matches(date), date)
				}
				if next.Equal(date) {
					next = c.Next(next)
				}
			}
		}
	}
}

// wantSameTimes compares c's next times with those of the union of others.
func wantSameTimes(t testing.TB, text string, c *Calendar, others ...*Calendar) {
	t.Helper()
	at := instant(t, wednesday)
	for i := range 200 {
		if i%10 == 9 {
			at = at.Add(11 * time.Hour)
		}
		var times []time.Time
		for _, other := range others {
			times = append(times, other.Next(at))
		}
		at = c.Next(at)
		if got := slices.MinFunc(times, time.Time.Compare); !got.Equal(at) {
			t.Fatalf("%q (%s): got %v, want %v", text, c, got, at)
		}
	}
}

func TestRulesHaveTheSameTimes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		text := pick(rng, randomPhrase(rng).text, randomPhrase(rng).text, "*/20 5,6 22-1 "+randomDayFields(rng).text, "7s from 23:50 to 0:10 on sat")
		c := parseCalendar(t, text)
		rules, err := c.Rules()
		if err != nil {
			if !strings.HasSuffix(text, "24:00") {
				t.Fatalf("%q: %v", text, err)
			}
			continue
		}
		var parts []*Calendar
		for _, r := range rules {
			parts = append(parts, &Calendar{days: r.Days, times: clockFields{r.Hours, r.Minutes, r.Seconds}, zone: time.UTC})
		}
		wantSameTimes(t, text, c, parts...)
	}
}

func TestRulesAreFew(t *testing.T) {
	for text, want := range map[string]int{
		"*/7 9-17 1 * mon":              1,
		"day at 9am and 5pm":            1,
		"2h from 10pm to 4am":           1,
		"1s on weekdays":                1,
		"2h from 10pm to 4am on fri":    2,
		"weekday at 8:30 and 17:00":     2,
		"15m from 9am to 5pm on monday": 2,
	} {
		if rules, err := parseCalendar(t, text).Rules(); err != nil || len(rules) != want {
			t.Errorf("%q has the rules %v, %v; want %d", text, rules, err, want)
		}
	}
	for text, want := range map[string]string{"1ns on sat": "a part of a second", "last friday at 24:00": "another date"} {
		_, err := parseCalendar(t, text).Rules()
		wantError(t, text, err, want)
	}
}

// checkWordsReadBack holds that what c says of itself is a phrase with c's times.
func checkWordsReadBack(t testing.TB, text string, c *Calendar) {
	t.Helper()
	words := strings.Replace(strings.TrimPrefix(c.String(), "every "), "on the clock", "on days", 1)
	wantSameTimes(t, text, c, parseCalendar(t, words))
}

func TestWordsReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		text := randomPhrase(rng).text
		checkWordsReadBack(t, text, parseCalendar(t, text))

		minute, _ := randomField(rng, 0, 59, 0)
		hour, _ := randomField(rng, 0, 23, 9)
		weekday, _ := randomField(rng, 0, 7, 3)
		text = fmt.Sprint(pick(rng, minute, "30"), " ", hour, " ", pick(rng, "* * "+weekday, "1,L * *", "LW,2 * *", "4 7 *", "* * 2#2,5L", "3 * 1#1"))
		if c := parseCalendar(t, text); !strings.HasPrefix(c.String(), "cron ") {
			checkWordsReadBack(t, text, c)
		}
	}
}
