package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/keeper/internal/leftover"
	"github.com/every/every/cli/internal/spool"
)

// ErrFinished means that a job cannot be changed, because it has ended.
var ErrFinished = errors.New("has already finished")

func finishedError(r *spool.Record) error {
	return fmt.Errorf("job %d %w: it %s", r.ID, ErrFinished, Fate(r))
}

// update is [spool.Spool.Update], but first does what a keeper would for a run
// whose keeper has died, and afterwards wakes the job's followers.
func (c *Client) update(id int, change func(*spool.Record) error) (*spool.Record, error) {
	rows, stopped := c.stopLeftovers(id)
	r, err := c.spool.Update(id, func(r *spool.Record) error {
		// While we hold the record's lock, no new keeper can start a run.
		if r.State == spool.Running && r.Progress.Runs == stopped && !c.HasKeeper() {
			_ = journal.CloseLost(c.spool.JobFolder(id), rows) // readers take them to be lost anyway
			r.Recover(rows)
		}
		return change(r)
	})
	ipc.WakeAll(c.spool.JobFolder(id))
	return r, err
}

// stopLeftovers ends the job's runs if their keeper has died. It returns their
// rows, and how many runs the job had had.
func (c *Client) stopLeftovers(id int) (rows []journal.Run, count int) {
	r, err := c.spool.Read(id)
	if err != nil || r.State != spool.Running || c.HasKeeper() {
		return nil, 0
	}
	rows, _ = c.spool.LatestRuns(r) // a damaged history must not keep a job from being cancelled
	leftover.Stop(c.spool, r, rows, nil)
	return rows, r.Progress.Runs
}

// updateUnfinished is update, but fails with [ErrFinished] if the job has.
func (c *Client) updateUnfinished(id int, change func(*spool.Record)) (*spool.Record, error) {
	r, err := c.update(id, func(r *spool.Record) error {
		if !r.Finished() {
			change(r)
		}
		return nil
	})
	if err == nil && r.Finished() {
		return nil, finishedError(r)
	}
	return r, err
}

// Cancel sees to it that no further run of a job starts, and has those in progress
// stopped; [Client.Await] waits for that. It reports false if the job had already
// finished. It needs no free space.
func (c *Client) Cancel(id int) (changed bool, err error) {
	_, err = c.update(id, func(r *spool.Record) error {
		changed = !r.Finished()
		switch r.State {
		case spool.Running:
			r.Cancelling = true
		case spool.Pending:
			r.Cancel()
		}
		return nil
	})
	if changed {
		c.tellKeeper(id)
	}
	return changed, err
}

// Pause sees to it that no run of a job starts unless it is asked for.
func (c *Client) Pause(id int) error {
	r, err := c.updateUnfinished(id, func(r *spool.Record) {
		r.Paused = true
		r.Resumed = false
	})
	if err != nil {
		return err
	}
	if !c.hasOlderKeeper() {
		c.tellKeeper(id)
		return nil
	}
	if _, err := c.ensureKeeper(id); err != nil {
		return err
	}
	if r.State == spool.Running { // otherwise its record is now beyond an older keeper
		c.warnOfHandOver(fmt.Sprintf("the pause of job %d", id))
	}
	return nil
}

// resumeTimeout is how long Resume waits for the keeper to work out the next run.
const resumeTimeout = 2 * time.Second

// Resume ends a job's pause, if there is one, and sees that a keeper has the job.
func (c *Client) Resume(id int) error {
	r, err := c.updateUnfinished(id, func(r *spool.Record) {
		if r.Paused {
			r.Paused = false
			r.Resumed = true
		}
	})
	if err != nil {
		return err
	}
	if _, err := c.ensureKeeper(id); err != nil {
		return err
	}
	if r.Version > 1 {
		c.warnOfHandOver(fmt.Sprint("job ", id))
	}
	if !r.Resumed || c.hasOlderKeeper() {
		return nil
	}
	timeout, cancel := context.WithTimeout(context.Background(), resumeTimeout)
	defer cancel()
	_, _ = c.Follow(id, timeout.Done(), func(r *spool.Record) (bool, error) { return !r.Resumed, nil }) // the pause is over regardless
	return nil
}

// ResumeKeeper starts the keeper if any of the listed jobs have not finished.
func (c *Client) ResumeKeeper(listed []*spool.Record) error {
	waiting := false
	for _, r := range listed {
		if r.State == spool.Lost { // so that it is not listed as running until the keeper gets to it
			_, _ = c.update(r.ID, func(*spool.Record) error { return nil })
		}
		waiting = waiting || !r.Finished()
	}
	if !waiting {
		return nil
	}
	_, err := c.ensureKeeper(ipc.AllJobs)
	return err
}

// RunNow asks for a run as soon as there is room, even in a pause, and returns the
// number that it will have. Callers that ask before it starts share it. If there is
// an older keeper, RunNow first waits for the hand-over.
func (c *Client) RunNow(id int) (number int, err error) {
	if err := c.awaitHandOver(id); err != nil {
		return 0, err
	}
	r, err := c.updateUnfinished(id, func(r *spool.Record) { r.Requested = r.Progress.Runs + 1 })
	if err != nil {
		return 0, err
	}
	_, err = c.ensureKeeper(id)
	return r.Requested, err
}

// awaitHandOver returns when there is no older keeper, or the job has finished.
func (c *Client) awaitHandOver(id int) error {
	for asked := false; c.hasOlderKeeper(); asked = true {
		r, err := c.Status(id)
		if err != nil || r.Finished() {
			return err
		}
		if asked {
			time.Sleep(pollInterval)
			continue
		}
		if _, err := c.ensureKeeper(id); err != nil {
			return err
		}
		c.warnOfHandOver(fmt.Sprintf("the run of job %d", id))
	}
	return nil
}
