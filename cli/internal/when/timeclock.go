package when

import (
	"fmt"
	"strings"
	"time"
)

func namedClock(word string) (hour int, ok bool) {
	switch word {
	case "midnight":
		return 0, true
	case "noon", "midday":
		return 12, true
	case "teatime":
		return 16, true
	}
	return 0, false
}

// A face is a time of day as it is written, not yet checked.
type face struct {
	hour, minute, second int
	fraction             time.Duration
	hasSeconds           bool
	needsHalf            bool // it is not a time without am or pm
}

// clockPart reads a time of day and its zone:
//
//	noon  17:00  17:00:30.5  17.00  17h00  1700  5pm  5:30 p.m.  530pm  12 noon
func (p *parser) clockPart(start token) error {
	if hour, ok := namedClock(start.text); ok {
		p.take()
		return p.setClock(face{hour: hour}, start)
	}
	f, err := p.face(start)
	if err != nil {
		return err
	}
	p.unglue()
	half, size := p.half(0)
	named, isNamed := namedClock(p.peek(0).text)
	switch {
	case size > 0:
		for range size {
			p.take()
		}
		if f.hour > 12 {
			return hinted("with am or pm the hour is 1 to 12", "%s mixes the 12-hour and 24-hour clocks", p.since(start))
		}
		f.hour = f.hour%12 + half
	case isNamed && named%12 == 0 && f.hour == 12 && f.minute+f.second == 0:
		p.take()
		f.hour = named
	case f.needsHalf:
		hint := fmt.Sprintf("for a wait, write 'in %d minutes'", start.number())
		if checkClock(f.hour, f.minute, 0) == nil {
			hint = fmt.Sprintf("for a time of day, write %d:%02d; %s", f.hour, f.minute, hint)
		}
		return hinted(hint, "the number %s alone is ambiguous", p.since(start))
	}
	return p.setClock(f, start)
}

// face reads the digits of a time of day.
func (p *parser) face(start token) (f face, err error) {
	for _, shape := range [...]string{"n:2", "n.2", "nh2", "n,2", "n'2"} {
		if !p.sees(0, shape) {
			continue
		}
		f.hour = p.take().number()
		p.take()
		f.minute = p.take().number()
		if shape == "n:2" && p.sees(0, ":2") && p.peek(0).glued {
			p.take()
			p.seconds(&f, p.take().number())
		}
		return f, nil
	}
	p.take()
	if p.peek(0).glued && (p.sees(0, ":") || p.sees(0, ".N")) {
		if p.take(); p.peek(0).kind == digits {
			p.take()
		}
		return f, hinted("write the minutes with two digits, as in 9:05", "%s is not a time of day", p.since(start))
	}
	switch n := start.number(); len(start.text) {
	case 1, 2:
		return face{hour: n, needsHalf: true}, nil
	case 3, 4:
		return face{hour: n / 100, minute: n % 100, needsHalf: len(start.text) == 3}, nil
	}
	return f, fmt.Errorf("%s is neither a time of day nor a date", p.since(start))
}

// seconds gives f its seconds, and reads the fraction that may follow them.
func (p *parser) seconds(f *face, second int) {
	f.second, f.hasSeconds = second, true
	if p.peek(0).glued && (p.sees(0, ".N") || p.sees(0, ",N")) {
		p.take()
		n, _ := decimal{"0", p.take().text}.times(int64(time.Second), int64(time.Second))
		f.fraction = time.Duration(n)
	}
}

// isoClock reads what follows the T of ISO 8601: 10:00:00, or 100000, 1000 or 10.
func (p *parser) isoClock() error {
	start := p.peek(0)
	var f face
	switch text := start.text; {
	case p.sees(0, "n:"):
		return p.clockPart(start)
	case p.sees(0, "6"):
		p.take()
		f.hour, f.minute = pair(text, 0), pair(text, 2)
		p.seconds(&f, pair(text, 4))
	case p.sees(0, "4"):
		p.take()
		f.hour, f.minute = pair(text, 0), pair(text, 2)
	case p.sees(0, "2"):
		f.hour = p.take().number()
	default:
		return p.wanted("a time of day")
	}
	return p.setClock(f, start)
}

// half returns the first hour of the half day that is named at place i, and the
// number of tokens in its name, which is 0 if none is.
func (p *parser) half(i int) (hour, size int) {
	text := p.peek(i).text
	if n := gluedPrefix(text); n > 0 {
		text = text[:n]
	}
	if strings.HasPrefix(text, "p") {
		hour = 12
	}
	switch {
	case text == "am" || text == "pm":
		return hour, 1
	case p.sees(i, "a.m.") || p.sees(i, "p.m."):
		return hour, 4
	case p.sees(i, "a.m") || p.sees(i, "p.m"):
		return hour, 3
	}
	return 0, 0
}

// setClock makes f, taken from start on, the time of day, and reads its zone.
func (p *parser) setClock(f face, start token) error {
	c := clock{sinceMidnight(f.hour, f.minute, f.second) + f.fraction, time.Minute}
	if f.hasSeconds {
		c.precision = time.Second
	}
	const hint = "a time of day is from 00:00 to 24:00"
	if f.hour != 24 {
		if err := checkClock(f.hour, f.minute, f.second); err != nil {
			return hinted(hint, "%w", err)
		}
	} else if c.sinceMidnight > day {
		return hinted(hint, "%s is past the end of the day", p.since(start))
	}
	if err := p.claim(&p.clockWords, "time of day", start); err != nil {
		return err
	}
	p.clock = &c
	return p.zonePart()
}

// zonePart reads the zone after a time of day, if there is one:
//
//	UTC  GMT  Z  +02:00  +0200  +02
//
// An offset could also be a step that lacks its unit. So it must follow a date
// with a year, as it does in a timestamp, or be written exactly as in 17:00+02:00.
func (p *parser) zonePart() error {
	p.unglue()
	if p.accept("utc", "gmt", "z") {
		p.zone = time.UTC
		return nil
	}
	start := p.peek(0)
	if start.text != "+" && start.text != "-" || !p.peek(1).glued {
		return nil
	}
	stamp := p.date != nil && p.date.hasYear
	var hours, minutes, size int
	switch text := p.peek(1).text; {
	case p.sees(1, "2:2") && (stamp || start.glued):
		hours, minutes, size = pair(text, 0), p.peek(3).number(), 4
	case !stamp || isUnit(p.peek(2).text) || p.sees(1, "N."):
		return nil
	case p.sees(1, "4"):
		hours, minutes, size = pair(text, 0), pair(text, 2), 2
	case p.sees(1, "2") && start.glued:
		hours, size = pair(text, 0), 2
	default:
		return nil
	}
	for range size {
		p.take()
	}
	if hours > 14 || minutes > 59 {
		return hinted("a zone is up to 14 hours from UTC; a step needs a unit, as in '+ 30 minutes'",
			"%s is not the offset of a zone", p.since(start))
	}
	offset := (hours*60 + minutes) * 60
	if start.text == "-" {
		offset = -offset
	}
	p.zone = time.FixedZone("", offset)
	return nil
}
