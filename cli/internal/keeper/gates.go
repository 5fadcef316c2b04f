package keeper

import (
	"slices"
	"time"

	"github.com/every/every/cli/internal/spool"
)

const (
	// batchSpacing is how long a batch job holds up the next, at the most. The load
	// takes that long to show it.
	batchSpacing = time.Minute
	// loadInterval is how often the load is read while it is too high. The system
	// works it out no more often.
	loadInterval = 5 * time.Second
)

// A gate holds back the first run of a job.
type gate struct {
	id    int
	after []int // the jobs that it waits for
	open  chan struct{}
}

// gates holds the jobs that wait for others to finish, or for a low load.
type gates struct {
	successors []*gate
	batch      []*gate // lowest id first

	lastBatch      int // the batch job that was let through last
	lastBatchStart time.Time
	timer          *time.Timer
}

// add returns a channel that is closed when the job may run, or nil if it may now.
func (g *gates) add(r *spool.Record) <-chan struct{} {
	if r.Batch == nil && len(r.After) == 0 {
		return nil
	}
	added := &gate{id: r.ID, after: slices.Clone(r.After), open: make(chan struct{})}
	if r.Batch == nil {
		g.successors = append(g.successors, added)
	} else {
		i, _ := slices.BinarySearchFunc(g.batch, r.ID, func(other *gate, id int) int { return other.id - id })
		g.batch = slices.Insert(g.batch, i, added)
	}
	return added.open
}

// skipQueue lets a job run now, if it is a batch job that waits.
func (g *gates) skipQueue(id int) {
	if i := slices.IndexFunc(g.batch, func(waiting *gate) bool { return waiting.id == id }); i >= 0 {
		g.openBatch(i)
	}
}

func (g *gates) openBatch(i int) {
	close(g.batch[i].open)
	g.lastBatch, g.lastBatchStart = g.batch[i].id, time.Now()
	g.batch = slices.Delete(g.batch, i, i+1)
}

// openGates lets through the jobs that need wait no longer.
func (k *keeper) openGates() {
	g := &k.gates
	g.successors = slices.DeleteFunc(g.successors, func(waiting *gate) bool {
		waiting.after = slices.DeleteFunc(waiting.after, k.isOver)
		if len(waiting.after) == 0 {
			close(waiting.open)
			return true
		}
		return k.held(waiting.id) == nil
	})
	if g.timer != nil {
		g.timer.Stop()
	}
	if wait := k.openNextBatch(); wait > 0 {
		g.timer = time.AfterFunc(wait, k.wake)
	}
}

// isOver reports whether no run of the job is in progress, or ever will be.
func (k *keeper) isOver(id int) bool {
	if k.held(id) != nil {
		return false
	}
	r, err := k.spool.Read(id)
	if isPermanent(err) || err == nil && r.Finished() {
		return true
	}
	switch {
	case k.isLeaving():
	case err != nil:
		k.lookLater(id, err)
	default: // its keeper has died, and we have not been called to it
		k.mu.Lock()
		defer k.mu.Unlock()
		k.call(id)
	}
	return false
}

// openNextBatch lets the first batch job that is not paused run, if it may. It
// returns how soon to try again, or 0 if only another event can make a difference.
func (k *keeper) openNextBatch() time.Duration {
	g := &k.gates
	g.batch = slices.DeleteFunc(g.batch, func(waiting *gate) bool { return k.held(waiting.id) == nil })
	for i, waiting := range g.batch {
		r, err := k.spool.Read(waiting.id)
		if err != nil || r.Paused || r.Batch == nil {
			continue
		}
		previous := batchSpacing
		if k.held(g.lastBatch) != nil {
			previous = time.Since(g.lastBatchStart)
		}
		if wait := batchWait(previous, loadAverage(), r.Batch.Load); wait > 0 {
			return wait
		}
		g.openBatch(i)
		return batchSpacing
	}
	return 0
}

// batchWait returns how long a batch job must wait before it is considered again,
// or 0 if it may start. previous is how long the one before has been running.
func batchWait(previous time.Duration, load, limit float64) time.Duration {
	switch {
	case previous < batchSpacing:
		return batchSpacing - previous
	case load >= limit:
		return loadInterval
	}
	return 0
}
