package runner

import (
	"regexp"
	"slices"
	"time"
)

// Rules end a job. With the zero value it goes on until it is cancelled.
//
// UntilSuccess, RetryOn, UntilMatch, UntilChange and UntilStable are goals. With
// a goal, the deadline stops a run in progress. On one run the order of
// precedence is failure, goal, count, deadline.
type Rules struct {
	// Count, if positive, is the most runs there will be.
	Count int
	// For, from when the job is added, and Until are deadlines.
	For   *time.Duration
	Until time.Time

	UntilFailure bool
	// StopOn ends the job at a failed run with one of these statuses.
	StopOn []int
	// RetryOn, if not empty, is UntilSuccess, except that a failed run with any
	// other status ends the job.
	RetryOn      []int
	UntilSuccess bool
	// UntilChange is met by a successful run whose stdout differs from the first.
	UntilChange bool
	// CompareAll makes comparisons cover stderr too, and count failed runs.
	CompareAll bool
	// UntilStable is met by that many successful runs in a row that each repeat
	// the stdout of the run before.
	UntilStable int
	// UntilMatch is tried on each line of both streams. A match stops the run.
	UntilMatch *regexp.Regexp

	// Ignore matches text to leave out of each line before it is compared.
	Ignore []*regexp.Regexp
}

// HasGoal reports whether the job waits for something, and fails without it.
func (r *Rules) HasGoal() bool {
	return r.wantsSuccess() || r.UntilMatch != nil || r.UntilChange || r.UntilStable > 0
}

func (r *Rules) wantsSuccess() bool { return r.UntilSuccess || len(r.RetryOn) > 0 }

// stopsOn reports whether a run that fails with status ends the job.
func (r *Rules) stopsOn(status int) bool {
	retried := len(r.RetryOn) == 0 || slices.Contains(r.RetryOn, status)
	return r.UntilFailure || slices.Contains(r.StopOn, status) || !retried
}

// A report is a finished run with what only the rules need to know of it.
type report struct {
	Result
	end            reading
	digest         uint64 // of the compared output; 0 if none was
	matched        bool
	failuresBefore int   // in a row, when this run ended
	fatal          error // why the job cannot go on
}

// record adds a finished run to the progress, and marks the run if its output
// has changed.
func (p *Progress) record(r *report, rules *Rules) {
	differs := p.LastOutput != 0 && r.digest != p.LastOutput
	// Output that was cut short is no news, unless it is what we were waiting for.
	r.Changed = differs && (!r.Stopped || r.matched)
	if r.Stopped {
		return
	}
	r.failuresBefore = p.Failures
	p.Failures++
	if r.Exit == 0 {
		p.Failures = 0
	}
	p.Repeats++
	if r.digest != p.LastOutput || !rules.counts(r) {
		p.Repeats = 0
	}
	p.LastOutput = r.digest
	if p.FirstOutput == 0 {
		p.FirstOutput = r.digest
	}
}

// counts reports whether the run's output can meet a goal by comparison.
func (r *Rules) counts(run *report) bool { return !run.Stopped && (run.Exit == 0 || r.CompareAll) }

// judge returns the reason for which a run ends its job, or 0. The run is
// already part of p.
func (r *Rules) judge(run *report, p *Progress) Reason {
	switch {
	case run.fatal != nil:
		return Aborted
	case run.Failed() && r.stopsOn(run.Exit):
		return RunFailed
	case run.matched,
		r.wantsSuccess() && run.succeeded(),
		r.UntilChange && r.counts(run) && run.digest != p.FirstOutput,
		r.UntilStable > 0 && r.counts(run) && p.Repeats >= r.UntilStable:
		return GoalMet
	}
	return 0
}

// unmet returns reason if there is a goal, and Completed otherwise.
func (r *Rules) unmet(reason Reason) Reason {
	if r.HasGoal() {
		return reason
	}
	return Completed
}

// conclude fills in what follows from the reason and the last run.
func (o Outcome) conclude(p *Progress) Outcome {
	if o.Run == 0 {
		o.Run, o.Status = p.Runs, p.Exit
	}
	if o.Reason == Completed && p.Runs == 0 {
		o.Reason = NeverRan
	}
	switch o.Reason {
	case GoalMet:
		o.Status = 0
	case OutOfRuns:
		o.Status = max(o.Status, 1)
	case NeverRan, OutOfTime:
		o.Status = StatusTimeout
	case Cancelled, Aborted:
		o.Status = StatusError
	}
	return o
}
