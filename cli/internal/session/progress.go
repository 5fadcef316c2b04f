package session

import (
	"slices"
	"time"

	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
)

// showProgress shows the progress line, if one of the jobs has a summary and none
// streams its output. It returns the function that wipes the line.
func (s *session) showProgress(launched time.Time, definitions ...*job.Definition) (stop func()) {
	summarizes := func(d *job.Definition) bool { return d.Format.Summary }
	streams := func(d *job.Definition) bool { return d.Format.Streams() }
	if !slices.ContainsFunc(definitions, summarizes) || slices.ContainsFunc(definitions, streams) {
		return func() {}
	}
	return s.console.ShowProgress(planOf(launched, definitions...))
}

// mostPreviewed bounds the due times that a plan looks at, over all its jobs.
// Past so many runs, their pace is a good estimate.
const mostPreviewed = 10_000

func planOf(launched time.Time, definitions ...*job.Definition) output.Plan {
	plan := output.Plan{Start: launched, Deadline: lastDeadline(launched, definitions...)}
	if slices.ContainsFunc(definitions, func(d *job.Definition) bool { return d.MostRuns() == 0 }) {
		return plan
	}
	previewed := 0
	for _, d := range definitions {
		plan.Runs += d.MostRuns()
		for due := range d.Timing().Job().Preview(launched) {
			if previewed == 0 || due.Before(plan.Start) {
				plan.Start = due
			}
			if due.After(plan.LastDue) {
				plan.LastDue = due
			}
			previewed++
			if previewed >= mostPreviewed {
				break
			}
		}
	}
	return plan
}
