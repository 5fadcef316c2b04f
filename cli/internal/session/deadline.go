package session

import (
	"time"

	"github.com/every/every/cli/internal/job"
	"github.com/every/every/runner"
)

// limits are what a session knows of its end before any run.
type limits struct {
	runs     int       // over all jobs, or 0 if one has no such limit
	deadline time.Time // the last, or zero if a job has none
}

func limitsOf(launched time.Time, definitions ...*job.Definition) limits {
	var all limits
	counted, timed := true, true
	for _, d := range definitions {
		runs, deadline := d.MostRuns(), d.Deadline(launched)
		counted, timed = counted && runs > 0, timed && !deadline.IsZero()
		all.runs += runs
		if deadline.After(all.deadline) {
			all.deadline = deadline
		}
	}
	if !counted {
		all.runs = 0
	}
	if !timed {
		all.deadline = time.Time{}
	}
	return all
}

// slowStart is how long reading a job file or input may take before --for is
// shortened by that time. Below it, a short --for still gets its first run.
const slowStart = 100 * time.Millisecond

// shortestDrain is the least time that a job past its deadline gets to print.
const shortestDrain = 100 * time.Millisecond

// enforceDeadline makes the job's --for count from launch. With a goal, it also
// has the session give up on the job within the grace, if its output is stuck.
func (m *member) enforceDeadline(d *job.Definition, launched time.Time) {
	deadline := d.Deadline(launched)
	if deadline.IsZero() {
		return
	}
	if elapsed := time.Since(launched); d.Rules.For != nil && elapsed > slowStart {
		m.job.Rules.For = new(*d.Rules.For - elapsed)
	}
	m.job.Expired = func() {
		m.session.after(max(shortestDrain, m.job.Grace/2-time.Since(deadline)), func() {
			if m.finish(runner.StatusTimeout) {
				m.session.say(m.printer.Abandon)
			}
		})
	}
}
