package export

import (
	"fmt"
	"strings"
	"time"

	"github.com/every/every/runner"
)

// A timer is a job's [Timer] section.
type timer struct {
	settings    []string
	differences []string
	oneOff      bool
}

func (tm *timer) set(name, value string) { tm.settings = append(tm.settings, name+"="+value) }

func (tm *timer) differs(sentence string) { tm.differences = append(tm.differences, sentence) }

func newTimer(t *target, it *item) (tm timer, err error) {
	switch schedule := &it.Schedule; schedule.Kind {
	case runner.OnCalendar:
		err = tm.setCalendar(t, it)
	case runner.Once:
		tm.setFirstRun(it)
		tm.oneOff = it.first.IsZero() && !it.reboot
	default:
		err = tm.setInterval(t, it)
	}
	tm.set("AccuracySec", "1us") // the default lets a run start a minute late
	if it.Schedule.Jitter > 0 {
		tm.set("RandomizedDelaySec", timeSpan(it.Schedule.Jitter))
	}
	if it.Schedule.Kind != runner.OnCalendar && it.first.IsZero() {
		return tm, err
	}
	if it.Schedule.CatchUp == runner.CatchUpNone {
		tm.set("Persistent", "false")
		tm.differs("A time that passes during a run or a suspend still gets one late run.")
	} else {
		tm.set("Persistent", "true")
	}
	return tm, err
}

func (tm *timer) setFirstRun(it *item) {
	switch {
	case !it.first.IsZero():
		tm.set("OnCalendar", instantEvent(it.first.In(it.Schedule.Zone), zoneName(it.Schedule.Zone)))
	case it.reboot:
		tm.set("OnActiveSec", "0")
		tm.differs("It runs each time the timer starts: at login, or at boot if you have lingering on.")
	default:
		var delay time.Duration
		if it.Schedule.After != nil {
			delay = *it.Schedule.After
		}
		tm.set("OnActiveSec", timeSpan(delay))
		tm.differs("Elapsed time counts from the timer's start, and leaves out time in suspend.")
	}
}

func (tm *timer) setInterval(t *target, it *item) error {
	schedule := &it.Schedule
	switch {
	case schedule.CatchUp == runner.CatchUpNone:
		return t.refuse("--missed skip with an interval", "the nearest is --missed once, or the same with --align")
	case schedule.Interval%time.Microsecond != 0:
		return t.refuse("an interval with a part of a microsecond", "round it to "+timeSpan(schedule.Interval))
	}
	tm.setFirstRun(it)
	if !it.first.IsZero() {
		tm.differs("After a restart of systemd, the interval goes on only once the service has been started.")
	}
	if schedule.Kind == runner.FixedDelay {
		tm.set("OnUnitInactiveSec", timeSpan(schedule.Interval))
		return nil
	}
	tm.set("OnUnitActiveSec", timeSpan(schedule.Interval))
	tm.differs("The interval drifts: it counts from each start, so lateness and jitter add up. --align avoids that.")
	return nil
}

func (tm *timer) setCalendar(t *target, it *item) error {
	calendar := it.Calendar()
	after := it.Schedule.After
	if !it.first.IsZero() || after != nil && *after > 0 {
		return t.refuse("a calendar that is put off by --at or --after", "export the calendar alone, and start its timer then")
	}
	events, err := calendarEvents(calendar)
	if err != nil {
		return t.refuse(fmt.Sprintf("the calendar %q: %s", calendar, err), "the nearest has whole seconds and plain dates")
	}
	zone := zoneName(calendar.Zone())
	if zone == "" && calendar.Zone() != time.Local {
		return t.refuse(fmt.Sprintf("the zone %q, which has no IANA name", calendar.Zone()), "name it with --tz, as in --tz Europe/Berlin")
	}
	if after != nil {
		tm.set("OnActiveSec", "0")
	}
	for _, event := range events {
		tm.set("OnCalendar", strings.TrimSpace(event+" "+zone))
	}
	if changesClock(calendar.Zone()) {
		tm.differs("At a clock change, a time that the clock skips gets no run, and one that it repeats gets one.")
	}
	return nil
}

// timeSpan returns d, rounded up to a microsecond, as systemd.time(7) reads it.
func timeSpan(d time.Duration) string {
	d = (d + time.Microsecond - 1).Truncate(time.Microsecond)
	if d == 0 {
		return "0"
	}
	var parts []string
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond}} {
		if d >= unit.length {
			parts = append(parts, fmt.Sprintf("%d%s", d/unit.length, unit.name))
			d %= unit.length
		}
	}
	return strings.Join(parts, " ")
}
