package keeper

import (
	"cmp"
	"fmt"
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// An event is something that happens to a job. Those that carry the runner's
// state carry all of it, so the keeper need remember none.
type event interface{ isEvent() }

type (
	// found is a record that this keeper does not hold yet.
	found struct{}
	// recovered says that nothing is left of a dead keeper's runs, whose rows
	// were these.
	recovered struct{ rows []journal.Run }
	// rejected says that no job can be made of the record.
	rejected struct{ err error }
	// called says that a user may have changed the record of a job on the runner.
	called struct{ state runner.State }
	// resumed says that the runner has ended a pause.
	resumed struct{ state runner.State }
	// starting asks whether a run may start.
	starting struct {
		run   runner.Run
		state runner.State
	}
	// finished is the end of a run's command. Its hooks are still to come.
	finished struct {
		last      spool.LastRun
		outputCut bool
		state     runner.State
		reason    string // explains the state's outcome, if it has one
	}
	// progressed is a wait for the next run, or the end of a run's hooks.
	progressed struct {
		state    runner.State
		logError string
	}
	// interrupted is the end of our part in a job: it was cancelled or retired, or
	// the keeper is leaving.
	interrupted struct {
		state    runner.State
		logError string
	}
	// ended is the end of the job by its own rules.
	ended struct {
		outcome          runner.Outcome
		state            runner.State
		reason, logError string
	}
)

func (found) isEvent()       {}
func (recovered) isEvent()   {}
func (rejected) isEvent()    {}
func (called) isEvent()      {}
func (resumed) isEvent()     {}
func (starting) isEvent()    {}
func (finished) isEvent()    {}
func (progressed) isEvent()  {}
func (interrupted) isEvent() {}
func (ended) isEvent()       {}

// actions are what the keeper must do after an event, once the record is stored.
type actions struct {
	// recover deals with the runs of a dead keeper, and load puts the job on the runner.
	recover, load bool
	// refuse is why the run that is starting must not.
	refuse error
	// interrupt stops the runs in progress. cancel lets them finish. Both end the job.
	interrupt, cancel bool
	pause, resume     bool
	// run is the number of a run to make out of turn, or 0.
	run int
}

// transition is all the keeper's logic for one job. It reads no clock and no
// file. A crash is the loss of everything but the last record that was stored,
// followed by the event found.
func transition(r spool.Record, e event) (spool.Record, actions) {
	if r.Finished() {
		return r, afterFinish(e)
	}
	var do actions
	switch e := e.(type) {
	case found:
		do.recover = r.State == spool.Running
		do.load = r.State == spool.Pending
	case recovered:
		r.Recover(e.rows)
	case rejected:
		r.Finish(spool.Failed, runner.StatusError, e.err.Error())
	case called:
		do = obey(&r, e.state)
	case resumed:
		noteResumed(&r, e.state)
	case starting:
		do = start(&r, e)
	case finished:
		noteFinished(&r, e)
	case progressed:
		noteProgress(&r, e)
		do.cancel = r.Cancelling || r.Retired
	case interrupted:
		noteInterrupted(&r, e)
	case ended:
		noteEnded(&r, e)
	}
	return r, do
}

// afterFinish deals with a job that a user has cancelled while it waited.
func afterFinish(e event) (do actions) {
	switch e.(type) {
	case called:
		do.interrupt = true
	case starting:
		do.interrupt, do.refuse = true, runner.ErrPutOff
	}
	return do
}

// obey brings the runner into line with what users have asked for.
func obey(r *spool.Record, state runner.State) (do actions) {
	switch {
	case r.Cancelling:
		return actions{interrupt: true}
	case r.Retired:
		return actions{cancel: true}
	case r.Paused:
		do.pause = !state.Paused
	default:
		do.resume = state.Paused || r.Resumed
	}
	if r.Requested > r.Progress.Runs {
		do.run = r.Requested
	}
	return do
}

func noteResumed(r *spool.Record, state runner.State) {
	r.Resumed = false
	// If the counts differ a run is starting, and that will record the next.
	if state.Progress.Runs == r.Progress.Runs {
		r.Progress.Next = state.Progress.Next
		r.Due = state.Next
	}
}

func start(r *spool.Record, e starting) actions {
	switch {
	case r.Cancelling:
		return actions{refuse: runner.ErrPutOff, interrupt: true}
	case r.Retired:
		return actions{refuse: runner.ErrPutOff, cancel: true}
	case r.Paused && r.Requested < e.run.Number:
		return actions{refuse: runner.ErrPutOff, pause: true}
	case r.Progress.Runs >= e.run.Number:
		return actions{refuse: fmt.Errorf("run %d has been started by another keeper", e.run.Number)}
	}
	r.Last, _ = r.LastRun() // if an earlier release made it, this is the last chance to tell
	r.State = spool.Running
	r.Started = e.run.Started
	r.After = nil
	r.Requested = 0
	noteState(r, e.state)
	return actions{}
}

func noteState(r *spool.Record, state runner.State) {
	r.Progress = spool.Progress(state.Progress)
	r.Due = state.Next
}

func noteFinished(r *spool.Record, e finished) {
	noteState(r, e.state)
	r.OutputCut = r.OutputCut || e.outputCut
	if e.last.Number > r.Last.Number {
		r.Last = e.last
	}
	if e.last.Exit != 0 && !e.last.Stopped {
		r.NoteFailure(spool.Failure{Number: e.last.Number, Exit: e.last.Exit})
	}
	if e.state.Outcome.Reason != 0 { // a crash in a hook must not bring another run
		r.Ending = new(ending(r, e.state.Outcome, e.reason))
	}
}

// noteProgress leaves a job running if its end is about to follow, so that nobody
// takes it for one that waits.
func noteProgress(r *spool.Record, e progressed) {
	noteState(r, e.state)
	noteLogError(r, e.logError)
	noNextRun := e.state.Next.IsZero() && !e.state.Paused
	ending := noNextRun || r.Spent() || r.Cancelling || r.Retired
	if e.state.Running == 0 && !ending {
		r.State = spool.Pending
	}
}

func noteLogError(r *spool.Record, why string) { r.LogError = cmp.Or(spool.Text(why), r.LogError) }

// noteInterrupted ends the job, or says where the next keeper is to go on.
func noteInterrupted(r *spool.Record, e interrupted) {
	r.Progress = spool.Progress(e.state.Progress)
	noteLogError(r, e.logError)
	switch {
	case r.Cancelling, r.Retired:
		r.Cancel()
	case r.Spent() && r.Last.Stopped:
		r.Finish(spool.Failed, cmp.Or(r.Progress.Exit, runner.StatusError),
			fmt.Sprintf("run %d was stopped, because the keeper got a signal", r.Progress.Runs))
	case r.Spent():
		r.State, r.Due = spool.Pending, time.Time{}
	default:
		r.State = spool.Pending
		r.Due = cmp.Or(r.Due, r.Progress.Next)
	}
}

func noteEnded(r *spool.Record, e ended) {
	r.Progress = spool.Progress(e.state.Progress)
	noteLogError(r, e.logError)
	if r.Retired {
		r.Cancel()
	} else {
		r.End(ending(r, e.outcome, e.reason))
	}
}

// ending returns what the runner's outcome means for the job.
func ending(r *spool.Record, outcome runner.Outcome, reason string) spool.Ending {
	status := cmp.Or(r.FirstFailure.Exit, outcome.Status)
	if status == 0 && r.OutputCut {
		status = runner.StatusError
	}
	state := spool.Failed
	switch {
	case status == 0:
		state = spool.Done
	case outcome.Run == 0 && status == runner.StatusTimeout:
		state = spool.Missed
	}
	return spool.Ending{State: state, Exit: status, Reason: spool.Text(reason)}
}
