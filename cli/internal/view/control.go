package view

import (
	"slices"
	"time"
)

// noControl answers a key that would act on a job that the view only shows.
const noControl = "this view cannot change the job"

func (m *model) runNow() {
	if m.controls.RunNow == nil {
		m.say(noControl)
	}
	m.call(m.controls.RunNow)
}

func (m *model) togglePause() {
	pause, paused := m.controls.Pause, !m.paused
	if pause == nil {
		m.say(noControl)
		return
	}
	m.call(func() { pause(paused) })
	m.paused = paused
	if paused {
		m.confirm("paused")
	} else {
		m.confirm("resumed")
	}
}

func (m *model) changeInterval(step func(time.Duration) time.Duration) {
	setInterval := m.controls.SetInterval
	if setInterval == nil {
		m.say(noControl)
		return
	}
	if m.opts.Interval < 0 {
		m.say("this schedule has no interval to change")
		return
	}
	interval := step(m.opts.Interval)
	m.opts.Interval = interval
	m.actions = append(m.actions, func(v *View) {
		schedule := setInterval(interval)
		v.post(func(m *model) {
			m.opts.Schedule, m.urgent = schedule, true
			m.confirm(schedule)
		})
	})
}

// intervals returns the steps of + and -. Each divides a day, as --align needs.
func intervals() []time.Duration {
	const ms, s, m, h = time.Millisecond, time.Second, time.Minute, time.Hour
	return []time.Duration{
		100 * ms, 200 * ms, 500 * ms, s, 2 * s, 3 * s, 5 * s, 10 * s, 15 * s, 30 * s,
		m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h, 24 * h,
	}
}

func longer(d time.Duration) time.Duration {
	steps := intervals()
	if i, _ := slices.BinarySearch(steps, d+1); i < len(steps) {
		return steps[i]
	}
	return d
}

func shorter(d time.Duration) time.Duration {
	steps := intervals()
	if i, _ := slices.BinarySearch(steps, d); i > 0 {
		return steps[i-1]
	}
	return d
}
