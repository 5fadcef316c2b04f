package client

import (
	"slices"

	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/reconcile"
	"github.com/every/every/cli/internal/spool"
)

// Synced is what [Client.Sync] has done.
type Synced struct {
	// IDs has the job of each line, in file order.
	IDs   []int
	Added []*spool.Record
	// Retired lists the jobs that were going on, and now get no further run.
	Retired []int
	// OldDefaults is set if jobs were replaced because the defaults are no longer these.
	OldDefaults *spool.Text
	// Unpaused lists the added jobs that replace a paused one.
	Unpaused []Replacement
}

// A Replacement is the job of a changed line, and the job that the line had before.
type Replacement struct {
	Old, New *spool.Record
}

// Sync makes the stored jobs of a file match it, and returns once a keeper has
// them. source has its absolute path and the defaults. load reads it and compares it
// with the old jobs, and prepare makes the submission of each new one. If load fails,
// or the new jobs cannot be written, nothing changes.
func (c *Client) Sync(source spool.Source, load func(old []reconcile.Identity) (*reconcile.Plan, error),
	prepare func(*job.Definition) spool.Submission,
) (Synced, error) {
	var synced Synced
	needsKeeper := false
	err := c.locked(func() error {
		old, err := c.jobsOfFile(source.File)
		if err != nil {
			return err
		}
		plan, err := load(c.identities(old))
		if err != nil {
			return err
		}
		lines, added := planJobs(source, plan, old, prepare)
		err = c.spool.Add(added, spool.OurLimits(), func() (err error) {
			synced.Retired, err = c.retireAll(old, plan.Retire)
			return err
		})
		if err != nil {
			return err
		}
		if len(added) > 0 && len(added) == len(lines) {
			synced.OldDefaults = otherDefaults(old, source.Defaults)
		}
		synced.Unpaused = unpaused(plan, old, lines)
		for _, job := range added {
			synced.Added = append(synced.Added, job.Record)
		}
		for i, r := range lines {
			synced.IDs = append(synced.IDs, r.ID)
			needsKeeper = needsKeeper || !r.Finished()
			c.moveToLine(r, plan.Lines[i].Source.Line)
		}
		return nil
	})
	if err == nil && needsKeeper {
		err = c.handToKeeper(ipc.AllJobs, synced.Added)
	}
	return synced, err
}

// jobsOfFile returns, in file order, the jobs that a line may keep or wait for.
func (c *Client) jobsOfFile(file spool.Text) ([]*spool.Record, error) {
	all, err := c.readAll()
	all = slices.DeleteFunc(all, func(r *spool.Record) bool {
		return r.Source == nil || r.Source.File != file || r.State == spool.Cancelled || r.Retired && r.Finished()
	})
	slices.SortStableFunc(all, func(a, b *spool.Record) int { return a.Source.Line - b.Source.Line })
	return all, err
}

// otherDefaults returns the defaults of the last sync, if they differ from these.
func otherDefaults(old []*spool.Record, defaults spool.Text) *spool.Text {
	for _, r := range old {
		if !r.Retired && r.Source.Defaults != defaults {
			return &r.Source.Defaults
		}
	}
	return nil
}

// unpaused returns the lines whose job was paused. old is from before the sync.
func unpaused(plan *reconcile.Plan, old, lines []*spool.Record) (found []Replacement) {
	for i, step := range plan.Steps {
		for _, replaced := range step.Replaces {
			if r := old[replaced]; r.Paused && !r.Retired && !r.Cancelling && !r.Finished() {
				found = append(found, Replacement{Old: r, New: lines[i]})
			}
		}
	}
	return found
}

func (c *Client) identities(old []*spool.Record) []reconcile.Identity {
	identities := make([]reconcile.Identity, len(old))
	for i, r := range old {
		words, _ := c.spool.Command(r) // only reading a script can fail, and a file has none
		identities[i] = reconcile.Identity{Name: string(r.Name), Words: words}
		if !r.Retired && !r.Cancelling {
			identities[i].Key = r.Source.Key
		}
	}
	return identities
}

// planJobs returns the record of each line, and the submissions of the new ones.
func planJobs(source spool.Source, plan *reconcile.Plan, old []*spool.Record, prepare func(*job.Definition) spool.Submission) (
	lines []*spool.Record, added []spool.Submission,
) {
	for i, step := range plan.Steps {
		if step.Keep >= 0 {
			lines = append(lines, old[step.Keep])
			continue
		}
		line := plan.Lines[i]
		submission := prepare(line.Definition)
		r := submission.Record
		r.Source = &spool.Source{File: source.File, Defaults: source.Defaults, Line: line.Source.Line, Key: line.Source.Key}
		for _, replaced := range step.Replaces {
			if predecessor := old[replaced]; !predecessor.Finished() {
				// It may itself be waiting for a run that is still going.
				r.After = append(r.After, predecessor.After...)
				r.After = append(r.After, predecessor.ID)
			}
		}
		slices.Sort(r.After)
		r.After = slices.Compact(r.After)
		lines = append(lines, r)
		added = append(added, submission)
	}
	return lines, added
}

// retireAll returns the ids of those that it stopped from going on.
func (c *Client) retireAll(old []*spool.Record, indexes []int) (retired []int, err error) {
	for _, i := range indexes {
		goingOn := false
		_, err := c.update(old[i].ID, func(r *spool.Record) error {
			goingOn = !r.Finished() && !r.Retired && !r.Cancelling
			r.Retired = true
			if r.State == spool.Pending {
				r.Cancel()
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if goingOn {
			retired = append(retired, old[i].ID)
			c.tellKeeper(old[i].ID)
		}
	}
	return retired, nil
}

// moveToLine records that a job's line has moved within its file.
func (c *Client) moveToLine(r *spool.Record, line int) {
	if r.Source.Line == line {
		return
	}
	_, err := c.spool.Update(r.ID, func(r *spool.Record) error {
		moved := *r.Source
		moved.Line = line
		r.Source = &moved
		return nil
	})
	if err != nil {
		c.Warn(err)
	}
}
