package spool

import (
	"fmt"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/runner"
)

// LatestRuns returns the rows of the runs that may have been in progress when the
// record was written.
func (s *Spool) LatestRuns(r *Record) ([]journal.Run, error) {
	first := r.Progress.Runs
	if r.HasOption("overlap") {
		first = 1
	}
	return journal.Runs(s.JobFolder(r.ID), first, r.Progress.Runs)
}

// Recover deals with the runs of a keeper that has died. They count, and are not
// repeated. rows are the [Spool.LatestRuns], which may be ahead of the record.
func (r *Record) Recover(rows []journal.Run) {
	if r.State != Running {
		return
	}
	lost := r.Progress.Runs
	for _, row := range rows {
		switch {
		case row.State == journal.Running:
			lost = row.Number
			r.NoteFailure(Failure{row.Number, runner.StatusError})
		case row.HasExit():
			r.catchUp(&row)
		}
	}
	if r.Last.Number < r.Progress.Runs {
		r.Progress.Exit = runner.StatusError
		r.Last = LastRun{Number: r.Progress.Runs, Exit: runner.StatusError, Started: r.Started}
		r.NoteFailure(Failure{r.Last.Number, r.Last.Exit})
	}
	switch {
	case r.Cancelling, r.Retired:
		r.Cancel()
	case r.Ending != nil:
		r.End(*r.Ending)
	case r.Spent():
		r.Finish(Lost, runner.StatusError, fmt.Sprintf("its keeper died during run %d, which may or may not have done its work", lost))
	default:
		r.State = Pending
		r.Due = r.Progress.Next
	}
}

// catchUp notes the end of a run, in case only its row has that.
func (r *Record) catchUp(row *journal.Run) {
	if row.State == journal.Failed {
		r.NoteFailure(Failure{row.Number, row.Exit})
	}
	if row.Number <= r.Last.Number {
		return
	}
	r.Last = LastRun{Number: row.Number, Exit: row.Exit, Started: row.Started, Stopped: row.State == journal.Stopped}
	r.Progress.Exit = row.Exit
	switch row.State {
	case journal.Done:
		r.Progress.Failures = 0
	case journal.Failed:
		r.Progress.Failures++
	}
}
