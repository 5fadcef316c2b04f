package when

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/xrash/smetrics"
)

// A parser reads a phrase. Its parts come in any order, each at most once but
// for the steps, and may be joined by "at", "on" or a comma:
//
//	time of day  now | noon | midnight | teatime | clock [am | pm] [zone]
//	day          today | tomorrow | next UNIT | in AMOUNT | AMOUNT from now | date
//	weekday      [next | this] WEEKDAY
//	step         + AMOUNT | - AMOUNT
//
// timeclock.go has the forms of a clock and zone, and timedate.go those of a date.
type parser struct {
	scanner
	phrase

	// The words that gave each part, quoted, or "" while it is open.
	clockWords, dayWords, weekdayWords string
	spanWords                          string // an "in AMOUNT" that fixes the time of day too
}

// maxSteps keeps the sum of a phrase's steps far from overflow.
const maxSteps = 100

func (p *parser) parse() error {
	if p.peek(0).kind == end {
		return errors.New("it is empty")
	}
	for first := true; p.peek(0).kind != end; first = false {
		if !first {
			p.accept(",")
		}
		p.accept("at", "on")
		if err := p.part(); err != nil {
			return err
		}
		if len(p.steps) > maxSteps {
			return fmt.Errorf("it has over %d steps", maxSteps)
		}
	}
	switch {
	case p.weekday != nil && p.date == nil && p.dayWords != "":
		return conflict("day", p.weekdayWords, p.dayWords)
	case p.clock != nil && p.spanWords != "":
		return conflict("time of day", p.clockWords, p.spanWords)
	}
	return nil
}

func (p *parser) part() error {
	p.unglue()
	start := p.peek(0)
	switch start.kind {
	case end:
		return p.wanted("a time or date")
	case word:
		return p.wordPart(start)
	case digits:
		return p.numberPart(start)
	}
	if p.accept("+", "-") {
		sign := 1
		if start.text == "-" {
			sign = -1
		}
		return p.amount(sign)
	}
	return fmt.Errorf("unexpected %s", p.spelling(start))
}

func (p *parser) wordPart(start token) error {
	if _, ok := monthNamed(start.text); ok {
		return p.monthFirst(start)
	}
	if _, ok := weekdayNamed(start.text); ok {
		return p.weekdayPart(start)
	}
	if _, ok := namedClock(start.text); ok {
		return p.clockPart(start)
	}
	if p.seesAmount() {
		return p.fromNow(start)
	}
	p.take()
	switch start.text {
	case "now":
		return p.claim(&p.clockWords, "time of day", start)
	case "today":
		return p.countFromToday(step{}, start)
	case "tomorrow", "tmrw", "tmr":
		return p.countFromToday(step{days: 1}, start)
	case "yesterday":
		return errors.New("it is in the past")
	case "next":
		return p.next(start)
	case "this":
		p.thisWeek = true
		return p.weekdayPart(start)
	case "the":
		return p.dayFirst(start)
	case "in":
		before := len(p.steps)
		if err := p.amount(1); err != nil {
			return err
		}
		return p.claimSpan(start, before)
	}
	if knownWord(start.text) {
		return fmt.Errorf("unexpected %s", p.spelling(start))
	}
	if p.clock != nil && p.zone == nil && (isZoneName(start.text) || p.sees(0, "/")) {
		return hinted("give a zone other than UTC with --tz, as in --tz America/New_York", "unknown word %s", p.spelling(start))
	}
	if meant := nearMiss(start.text); meant != "" {
		return hinted("did you mean "+meant+"?", "unknown word %s", p.spelling(start))
	}
	return fmt.Errorf("unknown word %s", p.spelling(start))
}

// nearMiss returns the word that text is probably a slip for, or "".
func nearMiss(text string) string {
	const words = `today tomorrow noon midnight teatime next
		sunday monday tuesday wednesday thursday friday saturday
		january february march april june july august september october november december`
	// A wrong letter costs as much as two that are swapped, or one dropped and one added.
	best, least := "", 3
	for word := range strings.FieldsSeq(words) {
		if len(text) < 4 || len(text) > len(word)+2 {
			continue
		}
		if cost := smetrics.WagnerFischer(text, word, 1, 1, 2); cost < least {
			best, least = word, cost
		}
	}
	return best
}

// isZoneName reports whether word looks like EST or CEST.
func isZoneName(word string) bool {
	return (len(word) == 3 || len(word) == 4) && strings.HasSuffix(word, "t")
}

func (p *parser) numberPart(start token) error {
	switch {
	case p.seesNumericDate():
		return p.numericDate(start)
	case p.seesDayFirst():
		return p.dayFirst(start)
	case p.sees(0, "4") && p.clock != nil && p.date != nil && !p.date.hasYear:
		// As date and at print it: Wed Mar 10 17:00:00 2027.
		p.date.year, p.date.hasYear = p.take().number(), true
		return nil
	case p.seesAmount():
		return p.fromNow(start)
	}
	return p.clockPart(start)
}

// claim records that the words taken from start on give a part of the phrase.
func (p *parser) claim(words *string, part string, start token) error {
	if *words != "" {
		return conflict(part, *words, p.since(start))
	}
	*words = p.since(start)
	return nil
}

func conflict(part, first, second string) error {
	return hinted("leave out one of them", "%s and %s both give the %s", first, second, part)
}

// countFromToday makes the words from start on the day, reached by s.
func (p *parser) countFromToday(s step, start token) error {
	p.pinned = true
	p.steps = append([]step{s}, p.steps...)
	return p.claim(&p.dayWords, "day", start)
}

// next reads what follows "next".
func (p *parser) next(start token) error {
	if _, ok := weekdayNamed(p.peek(0).text); ok {
		return p.weekdayPart(start)
	}
	if !isUnit(p.peek(0).text) {
		return p.wanted("a weekday or a unit such as week")
	}
	s, err := stepOf(decimal{whole: "1"}, p.take().text)
	if err != nil {
		return err
	}
	return p.countFromToday(s, start)
}

func (p *parser) weekdayPart(start token) error {
	d, ok := weekdayNamed(p.peek(0).text)
	if !ok {
		return p.wanted("a weekday")
	}
	p.take()
	p.acceptPoint()
	p.weekday = &d
	return p.claim(&p.weekdayWords, "day", start)
}

// acceptPoint takes the point that may end a short form such as "Sept.".
func (p *parser) acceptPoint() {
	if p.peek(0).glued {
		p.accept(".")
	}
}

// seesAmount reports whether a number and a unit come next. Since at reads 17h30
// as a time of day, that is not an amount unless a second unit follows.
func (p *parser) seesAmount() bool {
	switch {
	case p.sees(0, "nh2"):
		return isUnit(p.peek(3).text) && p.peek(3).glued
	case p.sees(0, "N.N"):
		return isTimeUnit(p.peek(3).text)
	}
	t := p.peek(0)
	return (t.kind == digits || t.text == "a" || t.text == "an") && isTimeUnit(p.peek(1).text)
}

// fromNow reads "5 minutes from now".
func (p *parser) fromNow(start token) error {
	before := len(p.steps)
	if err := p.amount(1); err != nil {
		return err
	}
	switch {
	case p.accept("ago"):
		return errors.New("it is in the past")
	case !p.accept("from"):
		return hinted("to count from now, begin with + or 'in', as in 'in 5 minutes'", "%s is a length of time, not a time", p.since(start))
	case !p.accept("now"):
		return p.wanted(`"now"`)
	}
	return p.claimSpan(start, before)
}

// claimSpan makes the words from start on the day. They gave the steps from the
// given index on.
func (p *parser) claimSpan(start token, firstStep int) error {
	p.pinned = true
	for _, s := range p.steps[firstStep:] {
		if s.elapsed != 0 {
			p.spanWords = p.since(start)
		}
	}
	return p.claim(&p.dayWords, "day", start)
}

// amount reads numbers with units, such as "1h30m" or "an hour and 5 minutes",
// as steps in the direction of sign.
func (p *parser) amount(sign int) error {
	for more := true; more && len(p.steps) <= maxSteps; {
		start := p.peek(0)
		n, ok := p.decimal()
		if !ok {
			if n.whole = "1"; !p.accept("a", "an") {
				return p.wanted("a number")
			}
		}
		if !isUnit(p.peek(0).text) {
			return hinted("the units are seconds, minutes, hours, days, weeks, months and years, as in 'now + 5 minutes'",
				"%w", p.noUnit(start))
		}
		unit := p.take().text
		s, err := stepOf(n, unit)
		if err != nil {
			return fmt.Errorf("%s %w", p.since(start), err)
		}
		p.steps = append(p.steps, step{sign * s.months, sign * s.days, time.Duration(sign) * s.elapsed})
		// Only a step in hours or less lets a time of day move on to tomorrow.
		if size, ok := Unit(unit); !ok || size >= day || sign < 0 && s.elapsed >= day {
			p.pinned = true
		}

		if p.sees(0, ",") && (p.peek(1).text == "and" || p.peek(1).kind == digits && isTimeUnit(p.peek(2).text)) {
			p.take()
		}
		more = p.accept("and") || p.seesAmount() || p.peek(0).kind == digits && p.peek(0).glued
	}
	return nil
}

// stepOf returns the step of n units. Whole days move the calendar.
func stepOf(n decimal, unit string) (step, error) {
	size, ok := Unit(unit)
	if !ok {
		if strings.Trim(n.fraction, "0") != "" {
			return step{}, hinted("count in days or weeks", "has no fixed length")
		}
		if months, ok := n.times(int64(monthsIn(unit)), 100*12); ok {
			return step{months: int(months)}, nil
		}
	} else if total, ok := n.times(int64(size), int64(century)); ok {
		d := time.Duration(total)
		if size < day {
			return step{elapsed: d}, nil
		}
		return step{days: int(d / day), elapsed: d % day}, nil
	}
	return step{}, errors.New("is over 100 years")
}

func isUnit(word string) bool {
	_, ok := Unit(word)
	return ok || monthsIn(word) > 0
}

// isTimeUnit is isUnit where a weekday could stand too: "17.00 mon" is on Monday.
func isTimeUnit(word string) bool { return word != "mon" && isUnit(word) }

// unglue splits off the first word of a run such as "pmtomorrow" or "nextweek",
// which at reads as several.
func (p *parser) unglue() {
	if t := p.peek(0); t.kind == word && len(t.text) == t.to-t.from {
		if n := gluedPrefix(t.text); n > 0 {
			p.split(0, n)
		}
	}
}

// gluedPrefix returns the length of the first word in a run of known words, or
// 0 if text is not such a run.
func gluedPrefix(text string) int {
	const longest = len("midnightutcnextwednesday")
	if len(text) > longest {
		return 0
	}
	for _, prefix := range [...]string{"am", "pm", "noon", "midnight", "teatime", "utc", "now", "next", "today", "tomorrow"} {
		if rest, ok := strings.CutPrefix(text, prefix); ok && len(rest) > 2 && (knownWord(rest) || gluedPrefix(rest) > 0) {
			return len(prefix)
		}
	}
	return 0
}

func knownWord(text string) bool {
	switch text {
	case "now", "today", "tomorrow", "next", "am", "pm", "utc", "gmt", "at", "on", "and", "of", "from", "ago":
		return true
	}
	_, isMonth := monthNamed(text)
	_, isWeekday := weekdayNamed(text)
	_, isClock := namedClock(text)
	return isMonth || isWeekday || isClock || isUnit(text)
}
