package when

import (
	"fmt"
	"time"
)

const dateHint = "write the year first, as in 2027-07-31, or name the month, as in 'jul 31'"

// seesNumericDate reports whether what comes next can only be meant as a date in digits.
func (p *parser) seesNumericDate() bool {
	n := len(p.peek(0).text)
	return p.sees(0, "N-N-N") || p.sees(0, "N.N.N") || p.sees(0, "N/N") || p.sees(0, "4-w") ||
		p.sees(0, "N-N") && !p.sees(2, "N.") && !isUnit(p.peek(3).text) ||
		5 <= n && n <= 8 && !isTimeUnit(p.peek(1).text)
}

// numericDate reads a date in digits, and the time that a T joins to it:
//
//	[CC]YY-MM-DD  DD.MM.[CC]YY  MM/DD/[CC]YY  MMDD[CC]YY
//	CCYYMMDD  CCYY/MM/DD  CCYY.MM.DD  CCYY-Www-D
func (p *parser) numericDate(start token) error {
	var year, month, day token
	switch {
	case p.sees(0, "4-w2-1"):
		return p.weekDate(start)
	case p.sees(0, "4-n-n"), p.sees(0, "2-n-n"), p.sees(0, "4/n/n"), p.sees(0, "4.n.n"):
		year, month, day = p.triple()
	case p.sees(0, "n.n.4"), p.sees(0, "n.n.2"):
		day, month, year = p.triple()
	case p.sees(0, "n/n/4"), p.sees(0, "n/n/2"):
		month, day, year = p.triple()
	case p.sees(0, "8") && pair(start.text, 0) >= 19:
		text := p.take().text
		year.text, month.text, day.text = text[:4], text[4:6], text[6:]
	case p.sees(0, "5"), p.sees(0, "6"), p.sees(0, "7"), p.sees(0, "8"):
		text := p.take().text
		i := len(text) - 2
		if len(text) > 6 {
			i -= 2
		}
		month.text, day.text, year.text = text[:i-2], text[i-2:i], text[i:]
	default:
		for p.take(); p.peek(0).glued && p.peek(0).kind != end; {
			p.take()
		}
		return hinted(dateHint, "the date %s is ambiguous", p.since(start))
	}
	if m := month.number(); m < 1 || m > 12 {
		return hinted(dateHint, "%s has no month %d", p.since(start), m)
	}
	return p.isoDate(date{fullYear(year), true, time.Month(month.number()), day.number()}, start)
}

// triple takes three numbers and the two marks between them.
func (p *parser) triple() (a, b, c token) {
	a, _, b, _, c = p.take(), p.take(), p.take(), p.take(), p.take()
	return a, b, c
}

// weekDate reads ISO 8601's 2027-W30-6. Week 1 is the one with 4 January in it.
func (p *parser) weekDate(start token) error {
	year, _, _, number, _, weekday := p.take(), p.take(), p.take(), p.take(), p.take(), p.take()
	fourth := readingOf(year.number(), time.January, 4, 0)
	r := fourth.AddDate(0, 0, (number.number()-1)*7+weekday.number()-1-int(fourth.Weekday()+6)%7)
	if y, w := r.ISOWeek(); y != year.number() || w != number.number() {
		return fmt.Errorf("there is no day %s", p.since(start))
	}
	return p.isoDate(date{r.Year(), true, r.Month(), r.Day()}, start)
}

// isoDate sets the date, and reads the time that a T may join to it.
func (p *parser) isoDate(d date, start token) error {
	if err := p.setDate(d, start); err != nil || !p.peek(0).glued || !p.accept("t") {
		return err
	}
	return p.isoClock()
}

func (p *parser) setDate(d date, start token) error {
	p.date = &d
	return p.claim(&p.dayWords, "day", start)
}

// fullYear reads two digits as at does: as a year from 1970 to 2069.
func fullYear(t token) int {
	if len(t.text) == 2 {
		return 1970 + (t.number()+100-70)%100
	}
	return t.number()
}

func isOrdinal(t token) bool {
	return t.glued && (t.text == "st" || t.text == "nd" || t.text == "rd" || t.text == "th")
}

// seesDayFirst reports whether the number that comes next is a day of the month.
func (p *parser) seesDayFirst() bool {
	i := 1
	if p.sees(0, "n-") || p.sees(0, "n.") {
		i++
	}
	_, isMonth := monthNamed(p.peek(i).text)
	return p.sees(0, "n") && (isMonth || isOrdinal(p.peek(1)))
}

// dayFirst reads "31 jul", "31st of July, 2028" or "31-Jul-2028".
func (p *parser) dayFirst(start token) error {
	day, err := p.dayOfMonth()
	if err != nil {
		return err
	}
	dashed := p.accept("-")
	p.accept("of", ".")
	month, ok := monthNamed(p.peek(0).text)
	if !ok {
		return hinted("name the month too, as in '31st jul'", "%s has no month", p.since(start))
	}
	p.take()
	p.acceptPoint()
	if dashed && p.sees(0, "-N") && !isUnit(p.peek(2).text) {
		p.take()
	}
	return p.yearAfter(month, day, start)
}

// monthFirst reads "jul 31" or "July the 31st, 2028".
func (p *parser) monthFirst(start token) error {
	month, _ := monthNamed(p.take().text)
	p.acceptPoint()
	p.accept("the")
	if p.seesClock(0) && !p.sees(0, "n,") {
		return hinted("give the day too, as in 'jul 31'", "%s has no day", p.since(start))
	}
	day, err := p.dayOfMonth()
	if err != nil {
		return err
	}
	return p.yearAfter(month, day, start)
}

func (p *parser) dayOfMonth() (int, error) {
	if !p.sees(0, "n") {
		return 0, p.wanted("a day of the month")
	}
	day := p.take().number()
	if isOrdinal(p.peek(0)) {
		p.take()
	}
	return day, nil
}

// yearAfter sets a date, with the year that may come next. Until there is a time
// of day, four digits that are no likely year are left to be that: "jul 31 1700".
func (p *parser) yearAfter(month time.Month, day int, start token) error {
	d := date{month: month, day: day}
	i := 0
	if p.sees(0, ",") {
		i++
	}
	year := p.peek(i)
	likely := p.clock != nil || 1970 <= year.number() && year.number() < 2200
	_, named := namedClock(p.peek(i + 1).text)
	if (p.sees(i, "2") || p.sees(i, "4") && likely) && !p.seesClock(i) && (!named || year.text != "12") {
		p.accept(",")
		d.year, d.hasYear = fullYear(p.take()), true
	}
	return p.setDate(d, start)
}

// seesClock reports whether the number at place i is marked as a time of day.
func (p *parser) seesClock(i int) bool {
	_, size := p.half(i + 1)
	return size > 0 || p.sees(i, "n:") || p.sees(i, "n.2") || p.sees(i, "nh2") || p.sees(i, "n,2") || p.sees(i, "n'2")
}
