package client

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

// ErrNoRun means that a [Selection] of one run found none.
var ErrNoRun = errors.New("has no run")

// A Selection says which runs' output is wanted. The zero value is the whole log.
type Selection struct {
	// Failures and Since, which is compared with a run's start, filter the runs.
	Failures bool
	Since    time.Time
	// Run, or else Last, chooses one of those that are left.
	Run  int
	Last bool
	// Expected says that Run has been asked for, and may be yet to start.
	Expected bool
}

func (s *Selection) accepts(run *journal.Run) bool {
	return (!s.Failures || run.Failed()) && !run.Started.Before(s.Since)
}

// A LogRequest says what [Client.CopyLog] is to copy, and where.
type LogRequest struct {
	Selection
	Output, Notes io.Writer
	// Follow goes on until the job ends, or the one run that is chosen, or until
	// Stop is closed.
	Follow bool
	Stop   <-chan struct{}
}

// CopyLog copies what a job's log holds of the selected runs, and warns of output
// that is missing. It returns the job's record, or nil if Stop was closed, and the
// last run that it copied, if it copied single runs.
func (c *Client) CopyLog(id int, request LogRequest) (r *spool.Record, run journal.Run, err error) {
	var step func(*spool.Record) (done bool, err error)
	if request.Selection == (Selection{}) {
		whole := c.newWholeLog(id, request)
		defer whole.close()
		step = whole.catchUp
	} else {
		part := &runLog{client: c, LogRequest: request, output: c.RunOutput(id, journal.Output), notes: c.RunOutput(id, journal.Notes)}
		defer func() {
			run = part.last
			part.close()
		}()
		step = part.catchUp
	}

	if request.Follow {
		r, err = c.Follow(id, request.Stop, step)
	} else {
		r, err = c.Status(id)
		if err == nil {
			_, err = step(r)
		}
	}
	if err == nil && r != nil && r.LogError != "" {
		c.Warn(fmt.Errorf("some output of job %d could not be logged: %s", id, r.LogError))
	}
	return r, run, err
}

// A wholeLog copies all that a job's logs hold.
type wholeLog struct {
	LogRequest
	output, notes *journal.Tail
	buf           []byte
}

func (c *Client) newWholeLog(id int, request LogRequest) *wholeLog {
	dir := c.spool.JobFolder(id)
	l := &wholeLog{request, journal.NewTail(dir, journal.Output), journal.NewTail(dir, journal.Notes), make([]byte, 128<<10)}
	l.output.Skipped = func() { c.Warn(errors.New("earlier output has been dropped, to keep the log small")) }
	return l
}

func (l *wholeLog) catchUp(*spool.Record) (done bool, err error) {
	_, err = io.CopyBuffer(l.Output, l.output, l.buf)
	if err == nil {
		_, err = io.CopyBuffer(l.Notes, l.notes, l.buf)
	}
	return false, err
}

func (l *wholeLog) close() {
	l.output.Close()
	l.notes.Close()
}

// A runLog copies the output of selected runs, one run after another.
type runLog struct {
	client *Client
	LogRequest
	output, notes *journal.RunReader

	next int         // the lowest run that a filter has yet to finish with
	last journal.Run // the run that was copied last
}

func (l *runLog) close() {
	l.output.Close()
	l.notes.Close()
}

func (l *runLog) catchUp(r *spool.Record) (done bool, err error) {
	if l.Run == 0 && l.Last {
		if err := l.chooseLast(r); err != nil {
			return true, err
		}
	}
	if l.Run > 0 {
		return l.copyChosen(r)
	}
	return false, l.copyFiltered(r)
}

func (l *runLog) chooseLast(r *spool.Record) error {
	first := 1
	if !l.Failures {
		first = r.Progress.Runs - 1 // the newest row may be torn
	}
	runs, err := l.client.Runs(r, first)
	if err != nil {
		return err
	}
	for _, run := range slices.Backward(runs) {
		if l.accepts(&run) {
			l.Run = run.Number
			return nil
		}
	}
	return l.noRun(r, "")
}

// noRun returns the [ErrNoRun] for a run's number, with a blank before it, or "".
func (l *runLog) noRun(r *spool.Record, number string) error {
	which := ""
	switch {
	case l.Failures && !l.Since.IsZero():
		which = " that failed in that time"
	case l.Failures:
		which = " that failed"
	case !l.Since.IsZero():
		which = " that started in that time"
	case r.Progress.Runs >= max(l.Run, 1):
		return problem.WithHint(fmt.Errorf("job %d %w%s in its history", r.ID, ErrNoRun, number),
			fmt.Sprintf("an earlier release kept no history; every logs %d prints the whole log", r.ID))
	}
	return problem.WithHint(fmt.Errorf("job %d %w%s%s", r.ID, ErrNoRun, number, which), fmt.Sprintf("every history %d shows its runs", r.ID))
}

func (l *runLog) copyChosen(r *spool.Record) (done bool, err error) {
	if l.Expected && l.Run > r.Progress.Runs {
		l.last = journal.Run{}
		if r.Finished() {
			return true, fmt.Errorf("job %d %w %d: it %s before that could start", r.ID, ErrNoRun, l.Run, Fate(r))
		}
		return false, nil
	}
	if l.Run < oldestKept(r) {
		l.warnNotKept(r, []int{l.Run})
		return true, nil
	}
	runs, err := l.client.runs(r, l.Run, l.Run)
	if err != nil {
		return true, err
	}
	if len(runs) == 0 || !l.accepts(&runs[0]) {
		return true, l.noRun(r, fmt.Sprint(" ", l.Run))
	}
	run := &runs[0]
	if !l.last.Closed {
		complete, err := l.copy(run)
		if err != nil {
			return true, err
		}
		if !complete {
			l.warnNotKept(r, []int{l.Run})
		}
	}
	// The record follows the row. Our caller's next command should find both up to date.
	recorded := r.State != spool.Running || r.Progress.Runs > l.Run || r.HasOption("overlap")
	return run.State == journal.Lost || run.Closed && recorded, nil
}

func (l *runLog) copyFiltered(r *spool.Record) error {
	runs, err := l.client.Runs(r, l.next)
	if err != nil {
		return err
	}
	var notKept []int
	for _, run := range runs {
		if l.accepts(&run) {
			complete, err := l.copy(&run)
			if err != nil {
				return err
			}
			if !complete {
				notKept = append(notKept, run.Number)
			}
		}
		over := run.Closed || run.State == journal.Lost || r.State != spool.Running
		if l.Follow && !over && !run.Started.Before(l.Since) {
			break // it may yet fail, or print more
		}
		l.next = run.Number + 1
	}
	l.warnNotKept(r, notKept)
	return nil
}

func (l *runLog) copy(run *journal.Run) (complete bool, err error) {
	l.last = *run
	complete, err = l.output.Copy(l.Output, run)
	if err != nil {
		return false, err
	}
	notesComplete, err := l.notes.Copy(l.Notes, run)
	return complete && notesComplete, err
}

func (l *runLog) warnNotKept(r *spool.Record, runs []int) {
	if len(runs) == 0 {
		return
	}
	which := fmt.Sprint("run ", runs[0])
	if len(runs) > 1 {
		which = fmt.Sprintf("%d runs, the last of them run %d,", len(runs), runs[len(runs)-1])
	}
	l.client.Warn(fmt.Errorf("output of %s is no longer kept: it was dropped, to keep the log of job %d small", which, r.ID))
}
