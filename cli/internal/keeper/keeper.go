// Package keeper is the background process that runs a spool's jobs.
//
// Its logic is [transition], a pure function of a record and an event. The rest
// feeds that function and does what it says: observer.go listens to the runner,
// job.go stores the records, and this file answers calls and signals.
package keeper

import (
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

const (
	// maxUpdates is how many records are stored at once. Each takes a thread while
	// it waits for the disk.
	maxUpdates = 4
	// sameSignal is how close two signals are if they count as one.
	sameSignal = 100 * time.Millisecond
	// rereadDelay is the wait before a record is read again, after a lack of
	// descriptors or memory.
	rereadDelay = time.Second
)

type keeper struct {
	spool  *spool.Spool
	runner *runner.Runner
	// report takes the trouble that no job's log can.
	report func(error)
	// limits are those that the keeper was started with.
	limits spool.Limits

	gates   gates         // belongs to the goroutine of serve
	updates chan struct{} // a semaphore
	work    chan struct{} // has a value when serve may have something to do
	leaving chan struct{} // closed once no run may start, and no call is answered

	mu       sync.Mutex // guards the rest, and the closing of leaving
	jobs     map[int]*job
	called   []int // jobs to look at
	rereads  int   // jobs that will be called again
	runs     int   // in progress, over all jobs
	outdated bool  // a newer binary is waiting to take over
}

func newKeeper(s *spool.Spool, report func(error)) (*keeper, error) {
	limits := spool.OurLimits()
	raiseOwnLimits()
	pool, err := runner.New(runner.Config{Workers: maxRuns()})
	if err != nil {
		return nil, err
	}
	return &keeper{
		spool: s, runner: pool, report: report, limits: limits,
		updates: make(chan struct{}, maxUpdates), work: make(chan struct{}, 1), leaving: make(chan struct{}),
		jobs: map[int]*job{}, called: []int{ipc.AllJobs},
	}, nil
}

// serve runs the jobs until none is left, a signal comes, the state folder is
// deleted, or a newer binary wants to take over.
func (k *keeper) serve(lock *ipc.KeeperLock, signals <-chan os.Signal) {
	ceiling := grantableLimits()
	go func() {
		for call := range lock.Calls() {
			if k.accept(call) {
				lock.Answer(call, ceiling)
			}
		}
	}()

	var signalled time.Time
	leaving, removed := k.leaving, lock.Removed()
	k.wake()
	for {
		select {
		case <-k.work:
			ids, done := k.takeCalls()
			if done {
				return
			}
			for _, id := range ids {
				k.look(id)
			}
			k.openGates()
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
		case <-leaving:
			leaving = nil
			k.runner.Shutdown(nil)
			k.wake()
		}
	}
}

func (k *keeper) wake() {
	select {
	case k.work <- struct{}{}:
	default:
	}
}

// look brings the keeper into line with a job's record, or with them all.
func (k *keeper) look(id int) {
	if id == ipc.AllJobs {
		ids, err := k.spool.IDs()
		if err != nil {
			k.lookLater(id, err)
		}
		for _, id := range ids {
			k.look(id)
		}
		return
	}
	j := k.held(id)
	if j == nil && !k.isLeaving() {
		j = k.load(id)
	}
	if j != nil && j.check().run > 0 {
		k.gates.skipQueue(id)
	}
}

// load takes a job that the keeper does not hold. It returns nil if there is
// nothing to do for it.
func (k *keeper) load(id int) *job {
	r, err := k.spool.Read(id)
	if err != nil {
		if !isPermanent(err) {
			k.lookLater(id, err)
		}
		return nil
	}
	_, do := transition(*r, found{})
	if !do.recover && !do.load {
		return nil
	}
	j := &job{keeper: k, id: id}
	k.mu.Lock()
	k.jobs[id] = j
	k.mu.Unlock()
	if do.recover {
		go j.recoverRuns(r)
		return j
	}
	built, err := newRunnerJob(j, r)
	if err == nil {
		built.Ready = k.gates.add(r)
		_, err = k.runner.Add(built)
	}
	if err != nil {
		j.conclude(rejected{err}, k.release)
	}
	return j
}

func (k *keeper) lookLater(id int, why error) {
	k.report(why)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.rereads++
	time.AfterFunc(rereadDelay, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.rereads--
		k.call(id)
	})
}

func (k *keeper) held(id int) *job {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.jobs[id]
}

// release forgets a job whose record is up to date.
func (k *keeper) release(id int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.jobs, id)
	k.wake()
}

// reload is release, but the job is then found afresh.
func (k *keeper) reload(id int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.jobs, id)
	k.call(id)
}

// update is [spool.Spool.Update], a few at a time.
func (k *keeper) update(id int, change func(*spool.Record) error) error {
	k.updates <- struct{}{}
	defer func() { <-k.updates }()
	_, err := k.spool.Update(id, change)
	return err
}

// wakeFollowers wakes the processes that wait for a job to change.
func (k *keeper) wakeFollowers(id int) {
	k.updates <- struct{}{}
	defer func() { <-k.updates }()
	ipc.WakeAll(k.spool.JobFolder(id))
}

// accept queues a call, and reports whether it may be answered.
func (k *keeper) accept(call ipc.Call) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	newer := call.Version > spool.Version
	if newer {
		k.outdated = true
		k.handOver()
	}
	k.call(call.ID)
	return !newer && !k.isLeaving()
}

// call needs mu.
func (k *keeper) call(id int) {
	if len(k.called) == 0 || k.called[len(k.called)-1] != id {
		k.called = append(k.called, id)
	}
	k.wake()
}

// takeCalls returns the jobs to look at, or else whether the keeper's work is done.
func (k *keeper) takeCalls() (ids []int, done bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	ids, k.called = k.called, nil
	if len(ids) > 0 {
		k.wake() // they may all turn out to have finished
		return ids, false
	}
	done = len(k.jobs) == 0 && (k.rereads == 0 || k.isLeaving())
	if done {
		k.leave()
	}
	return nil, done
}

func (k *keeper) isLeaving() bool {
	select {
	case <-k.leaving:
		return true
	default:
		return false
	}
}

// leave needs mu.
func (k *keeper) leave() {
	if !k.isLeaving() {
		close(k.leaving)
	}
}

// handOver leaves for a newer binary, if that disturbs no run. It needs mu.
func (k *keeper) handOver() {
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

// beginRun counts a run, unless none may start.
func (k *keeper) beginRun() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.isLeaving() {
		return false
	}
	k.runs++
	return true
}

func (k *keeper) endRun() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.runs--
	k.handOver()
}
