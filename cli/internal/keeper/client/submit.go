package client

import (
	"errors"
	"fmt"
	"slices"

	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// Submit stores a job with our limits, gives its record an id, and returns once a
// keeper has it. If it fails, the job has not run and will not.
func (c *Client) Submit(job spool.Submission) error {
	err := c.locked(func() error {
		return c.spool.Add([]spool.Submission{job}, spool.OurLimits(), func() error { return nil })
	})
	if err != nil {
		return err
	}
	return c.handToKeeper(job.Record.ID, []*spool.Record{job.Record})
}

// Replace is [Client.Submit], but cancels the unfinished jobs of the same name
// that are not a file's, and returns their ids. The new job's first run waits
// until theirs have stopped. If the new job cannot be written, they go on.
func (c *Client) Replace(job spool.Submission) (replaced []int, err error) {
	err = c.locked(func() error {
		all, err := c.readAll()
		if err != nil {
			return err
		}
		for _, r := range all {
			if r.Name == job.Record.Name && r.Source == nil && !r.Finished() {
				job.Record.After = append(job.Record.After, r.ID)
			}
		}
		err = c.spool.Add([]spool.Submission{job}, spool.OurLimits(), func() error {
			for _, id := range job.Record.After {
				changed, err := c.Cancel(id)
				if err != nil {
					return err
				}
				if changed {
					replaced = append(replaced, id)
				}
			}
			return nil
		})
		if err == nil {
			c.forgetFinishedPredecessors(job.Record)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return replaced, c.handToKeeper(job.Record.ID, []*spool.Record{job.Record})
}

func (c *Client) locked(f func() error) error {
	unlock, err := c.spool.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return f()
}

// forgetFinishedPredecessors makes a job plain again if it has none to wait for,
// so that an older keeper can run it.
func (c *Client) forgetFinishedPredecessors(added *spool.Record) {
	if len(added.After) == 0 {
		return
	}
	updated, err := c.spool.Update(added.ID, func(r *spool.Record) error {
		r.After = slices.DeleteFunc(slices.Clone(r.After), func(id int) bool {
			other, err := c.spool.Read(id)
			return err == nil && other.Finished()
		})
		return nil
	})
	if err == nil { // or else it only waits for a newer keeper
		added.Version, added.After = updated.Version, updated.After
	}
}

// handToKeeper sees that a keeper looks at the job id, or at all, and warns of what
// it cannot do for those that were added. If there can be none, they are withdrawn.
func (c *Client) handToKeeper(id int, added []*spool.Record) error {
	answer, err := c.ensureKeeper(id)
	if err != nil {
		if c.withdraw(added, err) {
			return err
		}
		return nil
	}
	if len(added) == 0 {
		return nil
	}
	if ceiling, ok := spool.DecodeLimits(answer); ok {
		c.warnOfLimits(spool.OurLimits(), ceiling)
	}
	if slices.ContainsFunc(added, func(r *spool.Record) bool { return r.Version > 1 }) {
		what := fmt.Sprint("job ", added[0].ID)
		if id == ipc.AllJobs {
			what = "each new job"
		}
		c.warnOfHandOver(what)
	}
	return nil
}

// withdraw removes the jobs that no keeper has started, and reports false if
// somebody else's keeper has started them all.
func (c *Client) withdraw(added []*spool.Record, why error) bool {
	errStarted := errors.New("it has started")
	var withdrawn []int
	for _, r := range added {
		_, err := c.spool.Update(r.ID, func(r *spool.Record) error {
			if r.Progress.Runs > 0 {
				return errStarted
			}
			r.Finish(spool.Cancelled, runner.StatusError, why.Error())
			return nil
		})
		if !errors.Is(err, errStarted) {
			withdrawn = append(withdrawn, r.ID)
		}
	}
	_ = c.spool.Remove(withdrawn) // or else they are listed as cancelled
	return len(withdrawn) > 0 || len(added) == 0
}
