package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/every/every/runner"
)

// Submit stores a job, and sees that a keeper has it. If it fails, the job has
// not run and will not.
func (s *Spool) Submit(r *Record, env []string, script []byte) error {
	if err := s.Add(r, env, script); err != nil {
		return err
	}
	failure := s.Summon(r.ID)
	if failure == nil {
		return nil
	}
	withdrawn, err := s.Update(r.ID, func(r *Record) error {
		if r.Progress.Runs == 0 {
			r.Finish(Cancelled, runner.StatusError, failure.Error())
		}
		return nil
	})
	if err == nil && withdrawn.Progress.Runs > 0 {
		return nil // somebody else's keeper has found it
	}
	_ = s.Remove([]int{r.ID}) // or else it is listed as cancelled
	return failure
}

// Status returns a job's record as it truly stands: nothing is running if there
// is no keeper. It changes nothing.
func (s *Spool) Status(id int) (*Record, error) {
	r, err := s.Read(id)
	if err != nil || r.State != Running || s.HasKeeper() {
		return r, err
	}
	// The keeper may have finished the job and left, since the first reading.
	if r, err = s.Read(id); err == nil && !s.HasKeeper() {
		r.Recover()
	}
	return r, err
}

// List returns the [Spool.Status] of every job, lowest id first, and an error
// for each that cannot be read.
func (s *Spool) List() (records []*Record, unreadable []error, err error) {
	ids, err := s.IDs()
	for _, id := range ids {
		if r, err := s.Status(id); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, ErrNoJob) {
			unreadable = append(unreadable, err)
		}
	}
	return records, unreadable, err
}

// recoverOrphan is a change for [Spool.Update], under whose lock no new keeper
// can start a run.
func (s *Spool) recoverOrphan(r *Record) error {
	if r.State == Running && !s.HasKeeper() {
		r.Recover()
	}
	return nil
}

// Resume starts the keeper if any of the listed jobs wait.
func (s *Spool) Resume(listed []*Record) error {
	waiting := false
	for _, r := range listed {
		if r.State == Lost { // so that it is not listed as running until the keeper gets to it
			_, _ = s.Update(r.ID, s.recoverOrphan)
		}
		waiting = waiting || !r.Finished()
	}
	if !waiting {
		return nil
	}
	return s.Summon(Everything)
}

// Cancel sees to it that no further run of a job starts, and has one in
// progress stopped; [Spool.Await] waits for that. It reports false if the job
// had already finished.
func (s *Spool) Cancel(id int) (changed bool, err error) {
	_, err = s.Update(id, func(r *Record) error {
		_ = s.recoverOrphan(r)
		if changed = !r.Finished(); r.State == Running {
			r.Cancelling = true
		} else if changed {
			r.Finish(Cancelled, runner.StatusError, "")
		}
		return nil
	})
	if changed {
		s.tell(id)
	}
	return changed, err
}

// Await returns a job's record once it has finished, and keeps a keeper going
// until then. If changed is not nil, it is called at first, whenever the job's
// log may have grown, and at the end. Await returns nil if stop is closed.
func (s *Spool) Await(id int, stop <-chan struct{}, changed func() error) (*Record, error) {
	var b *bell
	var gone <-chan struct{}
	for {
		r, err := s.Status(id)
		if err == nil && changed != nil {
			err = changed()
		}
		switch {
		case err != nil, r.Finished():
			return r, err
		case b == nil:
			if b, err = s.newBell(jobDir(id)); errors.Is(err, fs.ErrNotExist) {
				return nil, NoJob(id)
			} else if err != nil {
				return nil, fmt.Errorf("cannot wait for job %d in %q: %w", id, s.path, cause(err))
			}
			defer b.close()
			continue // it may have changed before there was a bell to ring
		case gone == nil:
			if err := s.Summon(id); err != nil {
				return nil, err
			}
			gone = s.keeperGone()
		}
		select {
		case <-b.rung:
		case <-stop:
			return nil, nil
		case <-gone:
			gone = nil
			time.Sleep(glance) // a keeper that keeps dying must not make us spin
		}
	}
}
