package when

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseCron reads a cron expression for the clock in loc: the five fields of
// crontab(5), six with seconds first, or a word such as @daily. L is a month's
// last day. An expression that can never fire is an error.
func ParseCron(expr string, loc *time.Location) (*Cron, error) {
	c, err := readCron(strings.Fields(expr), loc)
	if err != nil {
		return nil, invalid("cron expression", expr, err,
			"the fields are minute, hour, day of month, month and weekday, as in '*/15 9-17 * * mon-fri'")
	}
	return c, nil
}

func readCron(texts []string, loc *time.Location) (*Cron, error) {
	if len(texts) > 0 && texts[0][0] == '@' {
		expr, err := spellOut(texts[0])
		if err != nil {
			return nil, err
		}
		if len(texts) > 1 {
			return nil, hinted(texts[0]+" stands for all the fields", "unexpected %s", quote(texts[1]))
		}
		texts = strings.Fields(expr)
	}
	switch len(texts) {
	case 5:
		texts = []string{"0", texts[0], texts[1], texts[2], texts[3], texts[4]}
	case 6:
	default:
		return nil, fmt.Errorf("it needs 5 fields, or 6 with seconds first, and has %d", len(texts))
	}

	var sets [6]set
	for i, text := range texts {
		var err error
		if sets[i], err = field(i).read(text); err != nil {
			return nil, err
		}
	}
	star := func(f field) bool { return texts[f][0] == '*' }
	c := &Cron{
		seconds: sets[secondField], minutes: sets[minuteField], hours: sets[hourField],
		days: sets[dayField], months: sets[monthField], weekdays: sets[weekdayField],
		eitherDay:    !star(dayField) && !star(weekdayField),
		followsClock: star(minuteField) || star(hourField),
		loc:          loc,
	}
	if !c.hasDate() {
		return nil, hinted("L is the last day of any month",
			"it never fires: month %s has no day %s", quote(texts[monthField]), quote(texts[dayField]))
	}
	// Only a weekday can tie a date to a change of the clock. By 2100 a zone
	// has no changes but those that it makes every year.
	if c.followsClock && c.weekdays != everyWeekday && c.Next(readingOf(2100, 1, 1, 0).Time).IsZero() {
		return nil, hinted("with a fixed minute and hour, a skipped time happens at the jump",
			"it never fires: daylight saving skips hour %s on those days", quote(texts[hourField]))
	}
	return c, nil
}

const everyWeekday = 1<<7 - 1

// hasDate reports whether any date suits c. Each falls on every weekday in time.
func (c *Cron) hasDate() bool {
	const leapYear = 2000
	earliest, _ := c.days.from(0)
	for m := time.January; m <= time.December; m++ {
		if c.months.has(int(m)) && (c.eitherDay || earliest <= daysIn(leapYear, m)) {
			return true
		}
	}
	return false
}

func spellOut(word string) (string, error) {
	switch strings.ToLower(word) {
	case "@yearly", "@annually":
		return "0 0 1 1 *", nil
	case "@monthly":
		return "0 0 1 * *", nil
	case "@weekly":
		return "0 0 * * 0", nil
	case "@daily", "@midnight":
		return "0 0 * * *", nil
	case "@hourly":
		return "0 * * * *", nil
	case "@reboot":
		return "", hinted("to run at start-up, use --after 0", "it is not a time on the calendar")
	case "@every":
		return "", hinted("give the interval itself, as in: every 5m COMMAND", "an interval is not a calendar")
	}
	return "", hinted("the words are @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually",
		"unknown word %s", quote(word))
}

// A field is a place in a six-field expression.
type field int

const (
	secondField field = iota
	minuteField
	hourField
	dayField
	monthField
	weekdayField
)

func (f field) String() string {
	return [...]string{"second", "minute", "hour", "day of month", "month", "weekday"}[f]
}

func (f field) bounds() (least, most int) {
	return [...]int{0, 0, 0, 1, 1, 0}[f], [...]int{59, 59, 23, 31, 12, 7}[f]
}

// read reads a list of values and ranges.
func (f field) read(list string) (set, error) {
	var s set
	for item := range strings.SplitSeq(list, ",") {
		if f == dayField && strings.EqualFold(item, "L") {
			s |= 1 << lastDay
			continue
		}
		span, stepText, stepped := strings.Cut(item, "/")
		from, to, err := f.readSpan(span, stepped)
		if err != nil {
			return 0, err
		}
		step := uint64(1)
		if stepped {
			if step, err = strconv.ParseUint(stepText, 10, 16); err != nil || step == 0 {
				return 0, hinted("a step is a whole number from 1 up, as in */5", "%s %s has a bad step", f, quote(item))
			}
		}
		for n := from; n <= to; n += int(step) {
			s |= 1 << n
		}
	}
	if f == weekdayField {
		s = (s | s>>7) & everyWeekday
	}
	return s, nil
}

// readSpan reads *, a range or a value. Before a step, a value runs to the field's end.
func (f field) readSpan(span string, stepped bool) (from, to int, err error) {
	least, most := f.bounds()
	if span == "*" {
		return least, most, nil
	}
	fromText, toText, isRange := strings.Cut(span, "-")
	if from, err = f.readValue(fromText); err != nil {
		return 0, 0, err
	}
	switch {
	case isRange:
		if to, err = f.readValue(toText); err != nil {
			return 0, 0, err
		}
	case stepped:
		to = most
	default:
		to = from
	}
	// Sunday is at whichever end of the week makes the range run forwards.
	switch {
	case from <= to:
	case f == weekdayField && from == 7:
		from = 0
	case f == weekdayField && to == 0:
		to = 7
	default:
		return 0, 0, hinted(fmt.Sprintf("to wrap round, write two ranges: %d-%d,%d-%d", from, most, least, to),
			"%s range %s runs backwards", f, quote(span))
	}
	return from, to, nil
}

func (f field) readValue(text string) (int, error) {
	least, most := f.bounds()
	if n, err := strconv.ParseUint(text, 10, 8); err == nil && least <= int(n) && int(n) <= most {
		return int(n), nil
	}
	names := ""
	switch f {
	case monthField:
		if m, ok := monthNamed(text); ok {
			return int(m), nil
		}
		names = " or a name such as jan"
	case weekdayField:
		if d, ok := weekdayNamed(text); ok {
			return int(d), nil
		}
		names = " or a name such as mon"
	}
	switch text {
	case "":
		return 0, fmt.Errorf("a value is missing in the %s field", f)
	case "?":
		return 0, hinted("write * for any value", `%s "?" is not crontab syntax`, f)
	}
	return 0, fmt.Errorf("%s %s is not a number from %d to %d%s", f, quote(text), least, most, names)
}
