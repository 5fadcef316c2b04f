package keeper

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/keeper/internal/leftover"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

const (
	// The wait between attempts to store a record, as on a full disk, doubles
	// between these bounds.
	minRetryDelay = time.Second
	maxRetryDelay = 30 * time.Second
	// publishDelay gathers changes, so that followers are not woken for each.
	publishDelay = 10 * time.Millisecond
)

// A job is a record that the keeper holds. It feeds events to [transition], stores
// the result and does the actions.
type job struct {
	keeper     *keeper
	id         int
	publishing atomic.Bool // a call of publish is to come

	mu         sync.Mutex     // guards the rest, and keeps events and their actions in order
	handle     *runner.Handle // nil unless the job is on the runner
	unsaved    []event        // have happened, and are not in the record yet
	retryDelay time.Duration  // not 0 while a retry is to come
	whenSaved  func()         // releases the job, once its last event has happened
}

// isPermanent reports whether there is no point in trying to store a record again.
func isPermanent(err error) bool {
	return errors.Is(err, spool.ErrNoJob) || errors.Is(err, spool.ErrUnreadable)
}

// recoverRuns ends what a dead keeper has left of the job's runs. The job is then
// found afresh.
func (j *job) recoverRuns(r *spool.Record) {
	k := j.keeper
	rows, err := k.spool.LatestRuns(r)
	if err != nil {
		k.report(err)
	}
	if !leftover.Stop(k.spool, r, rows, k.leaving) {
		k.release(j.id)
		return
	}
	if err := journal.CloseLost(k.spool.JobFolder(j.id), rows); err != nil {
		k.report(err)
	}
	j.conclude(recovered{rows}, k.reload)
}

// check does what users have asked of the job since it was loaded, and returns that.
func (j *job) check() actions {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle == nil || j.whenSaved != nil {
		return actions{}
	}
	var do actions
	r, err := j.keeper.spool.Read(j.id)
	if err == nil {
		_, do = transition(*r, called{j.handle.State()})
	} else {
		do.interrupt = errors.Is(err, spool.ErrNoJob)
	}
	j.do(do)
	return do
}

// do needs mu.
func (j *job) do(do actions) {
	switch {
	case do.interrupt:
		j.handle.Interrupt(syscall.SIGTERM)
	case do.cancel:
		j.handle.Cancel()
	case do.pause:
		j.handle.Pause(true)
	case do.resume:
		j.handle.Resume()
		j.unsaved = append(j.unsaved, resumed{j.handle.State()})
		j.save()
	}
	if do.run > 0 {
		j.handle.RunNumber(do.run)
	}
}

// start stores the start of a run, or returns why it must not happen. prepare is
// called, with the record locked, once it is known that it may.
func (j *job) start(e starting, prepare func(*spool.Record) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	var do actions
	err := j.update(func(r *spool.Record) error {
		var next spool.Record
		next, do = transition(*r, e)
		if do.refuse != nil {
			return nil
		}
		do.refuse = prepare(r)
		if do.refuse == nil {
			*r = next
		}
		return nil
	})
	if err != nil {
		do = actions{refuse: runner.ErrPutOff, cancel: isPermanent(err)}
	}
	j.do(do)
	return do.refuse
}

// recordSoon stores an event with the next, or by itself if that is slow to come.
func (j *job) recordSoon(e event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unsaved = append(j.unsaved, e)
	j.publishSoon()
}

// record stores an event, now or as soon as that is possible.
func (j *job) record(e event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unsaved = append(j.unsaved, e)
	j.save()
}

// conclude is record for the last event. It then passes the job's id to release.
func (j *job) conclude(e event, release func(id int)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.whenSaved = sync.OnceFunc(func() {
		j.keeper.wakeFollowers(j.id)
		release(j.id)
	})
	j.unsaved = append(j.unsaved, e)
	j.save()
}

// save stores the unsaved events, and keeps trying until the keeper leaves. Until
// it succeeds the record says that a run is still going, which is safe. It needs mu.
func (j *job) save() {
	err := j.update(func(*spool.Record) error { return nil })
	if err != nil && j.retryDelay == 0 && !errors.Is(err, spool.ErrNoJob) {
		j.keeper.report(err)
	}
	switch {
	case err == nil, isPermanent(err), j.keeper.isLeaving():
		if j.whenSaved != nil {
			j.whenSaved()
		}
	case j.retryDelay == 0:
		j.retryDelay = minRetryDelay
		go j.retry()
	}
}

func (j *job) retry() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for len(j.unsaved) > 0 && !j.keeper.isLeaving() {
		timer := time.After(j.retryDelay)
		j.mu.Unlock()
		select {
		case <-timer:
		case <-j.keeper.leaving:
		}
		j.mu.Lock()
		j.retryDelay = min(2*j.retryDelay, maxRetryDelay)
		j.save()
	}
	if len(j.unsaved) > 0 {
		j.save()
	}
	j.retryDelay = 0
}

// update applies the unsaved events to the record and then change, and does the
// events' actions. It needs mu.
func (j *job) update(change func(*spool.Record) error) error {
	todo := make([]actions, len(j.unsaved))
	err := j.keeper.update(j.id, func(r *spool.Record) error {
		for i, e := range j.unsaved {
			*r, todo[i] = transition(*r, e)
		}
		return change(r)
	})
	if err != nil && !isPermanent(err) {
		return err
	}
	j.unsaved = nil
	for _, do := range todo {
		j.do(do)
	}
	j.publishSoon()
	return err
}

// publishSoon arranges a call of publish. It takes no lock.
func (j *job) publishSoon() {
	if j.publishing.CompareAndSwap(false, true) {
		time.AfterFunc(publishDelay, j.publish)
	}
}

// publish stores what is unsaved, and wakes those who wait for the job to change.
func (j *job) publish() {
	j.publishing.Store(false)
	j.mu.Lock()
	if len(j.unsaved) > 0 && j.retryDelay == 0 {
		j.save()
	}
	j.mu.Unlock()
	j.keeper.wakeFollowers(j.id)
}
