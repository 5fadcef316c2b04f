// Package keeper is the background process that runs a spool's jobs.
package keeper

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

type keeper struct {
	spool  *spool.Spool
	runner *runner.Runner
	report func(error)
	poked  chan struct{} // has a value when there may be something to do
	left   chan struct{} // closed when leaving is set

	mu       sync.Mutex // guards the rest
	jobs     map[int]*job
	called   []int // jobs to look at
	runs     int   // in progress
	outdated bool  // a newer binary wants the post
	leaving  bool  // no run starts, and no call is answered
}

// Keep runs the spool's jobs until none is left, a signal comes, or a newer
// binary wants the post. It gives report the trouble that no job's log can take.
func Keep(s *spool.Spool, post *spool.Post, signals <-chan os.Signal, report func(error)) error {
	pool, err := runner.New(runner.Config{Workers: mostRuns()})
	if err != nil {
		return err
	}
	defer pool.Close()
	k := &keeper{
		spool: s, runner: pool, report: report, jobs: map[int]*job{}, called: []int{spool.Everything},
		poked: make(chan struct{}, 1), left: make(chan struct{}),
	}
	go func() {
		for call := range post.Calls() {
			if k.accept(call) {
				post.Answer(call)
			}
		}
	}()
	k.serve(signals, post.Removed())
	return nil
}

// mostRuns keeps jobs that are due together within our descriptors and threads.
func mostRuns() int {
	const descriptorsEach, threads = 12, 4096
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return threads
	}
	return int(max(1, min(limit.Cur/descriptorsEach, threads)))
}

// sameSignal is how close two signals are if they count as one.
const sameSignal = 100 * time.Millisecond

func (k *keeper) serve(signals <-chan os.Signal, removed <-chan struct{}) {
	var signalled time.Time
	left := k.left
	for k.poke(); ; {
		select {
		case <-k.poked:
			ids, over := k.takeCalls()
			if over {
				return
			}
			for _, id := range ids {
				k.look(id)
			}
		case sig := <-signals:
			if signalled.IsZero() {
				signalled = time.Now()
				k.interrupt(syscall.SIGTERM)
			} else if sig != syscall.SIGHUP && time.Since(signalled) > sameSignal {
				k.interrupt(syscall.SIGKILL)
			}
		case <-removed:
			removed = nil
			k.interrupt(syscall.SIGTERM)
		case <-left:
			left = nil
			k.runner.Shutdown(nil)
			k.poke()
		}
	}
}

func (k *keeper) poke() {
	select {
	case k.poked <- struct{}{}:
	default:
	}
}

// accept queues a call, and reports whether it may be answered.
func (k *keeper) accept(call spool.Call) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if call.Version > spool.Version {
		k.outdated = true
		k.giveWay()
	}
	if len(k.called) == 0 || k.called[len(k.called)-1] != call.ID {
		k.called = append(k.called, call.ID)
	}
	k.poke()
	return !k.leaving && call.Version <= spool.Version
}

// takeCalls returns the jobs to look at, or else whether our work is over.
func (k *keeper) takeCalls() (ids []int, over bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	ids, k.called = k.called, nil
	if len(ids) > 0 {
		k.poke() // they may all turn out to have finished
	} else if over = len(k.jobs) == 0; over {
		k.leave()
	}
	return ids, over
}

// leave needs mu.
func (k *keeper) leave() {
	if !k.leaving {
		k.leaving = true
		close(k.left)
	}
}

// giveWay leaves for a newer binary, if that disturbs no run. It needs mu.
func (k *keeper) giveWay() {
	if k.outdated && k.runs == 0 {
		k.leave()
	}
}

func (k *keeper) interrupt(sig syscall.Signal) {
	k.mu.Lock()
	k.leave()
	k.mu.Unlock()
	k.runner.Interrupt(sig)
}

// beginRun counts a run, unless it may not start.
func (k *keeper) beginRun() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.leaving {
		k.runs++
	}
	return !k.leaving
}

func (k *keeper) endRun() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.runs--
	k.giveWay()
}

// release forgets a job whose record is up to date. With again, it is taken up
// afresh from there.
func (k *keeper) release(id int, again bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.jobs, id)
	if again {
		k.called = append(k.called, id)
	}
	k.poke()
}

// look brings us into line with a job's record, or with them all.
func (k *keeper) look(id int) {
	if id == spool.Everything {
		ids, err := k.spool.IDs()
		if err != nil {
			k.report(err)
		}
		for _, id := range ids {
			k.look(id)
		}
		return
	}
	k.mu.Lock()
	held, leaving := k.jobs[id], k.leaving
	k.mu.Unlock()
	r, err := k.spool.Read(id)
	switch {
	case held != nil:
		if held.handle != nil && (errors.Is(err, spool.ErrNoJob) || err == nil && (r.Cancelling || r.Finished())) {
			held.handle.Interrupt(syscall.SIGTERM)
		}
	case err == nil && !r.Finished() && !leaving:
		j := &job{keeper: k, id: id}
		k.mu.Lock()
		k.jobs[id] = j
		k.mu.Unlock()
		j.takeUp(r)
	}
}
