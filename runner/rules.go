package runner

// A report is a finished run with what only the rules need to know of it.
type report struct {
	Result
	end     reading
	digest  uint64 // of the compared output; 0 if none was
	matched bool
	fatal   error // why the job cannot go on
}

// record adds a finished run to the progress, and marks the run if its output
// has changed.
func (p *Progress) record(r *report, rules *Rules) {
	differs := p.LastOutput != 0 && r.digest != p.LastOutput
	// Output that was cut short is no news, unless it is what we were waiting for.
	if r.Changed = differs && (!r.Stopped || r.matched); r.Stopped {
		return
	}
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
	case r.UntilFailure && run.Failed():
		return RunFailed
	case run.matched,
		r.UntilSuccess && run.Exit == 0 && !run.Stopped,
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
