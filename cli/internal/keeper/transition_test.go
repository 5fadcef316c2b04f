package keeper

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

func minute(n int) time.Time { return time.Date(2030, 1, 1, 0, n, 0, 0, time.UTC) }

// The test's job runs each minute, and run n is due at minute n.

// after returns the runner's state once n runs have started.
func after(n, running int) runner.State {
	return runner.State{Progress: runner.Progress{Runs: n, Next: minute(n + 1)}, Next: minute(n + 1), Running: running}
}

func pausedAfter(n int) runner.State {
	state := after(n, 0)
	state.Next, state.Paused = time.Time{}, true
	return state
}

func begins(n int) event { return starting{runner.Run{Number: n, Started: minute(n)}, after(n, 1)} }

func exits(n, status int) finished {
	state := after(n, 1)
	state.Progress.Exit = status
	return finished{last: spool.LastRun{Number: n, Exit: status, Started: minute(n)}, state: state}
}

func isStopped(n int) event {
	e := exits(n, 143)
	e.last.Stopped = true
	return e
}

// decides is the end of a run that settles how the job ends.
func decides(n, status int, reason runner.Reason) event {
	e := exits(n, status)
	e.state.Outcome = runner.Outcome{Reason: reason, Run: n, Status: status}
	return e
}

func recoveredWith(rows ...journal.Run) event { return recovered{rows} }

func isOver(n int) event { return progressed{state: after(n, 0)} }

func completes(n, status int) event {
	return ended{outcome: runner.Outcome{Reason: runner.Completed, Run: n, Status: status}, state: after(n, 0)}
}

// A userChange stands among the events for what a command does to the record.
type userChange func(*spool.Record)

func (userChange) isEvent() {}

var (
	cancelling = userChange(func(r *spool.Record) { r.Cancelling = true })
	cancelled  = userChange((*spool.Record).Cancel)
	retired    = userChange(func(r *spool.Record) { r.Retired = true })
	paused     = userChange(func(r *spool.Record) { r.Paused = true })
	unpaused   = userChange(func(r *spool.Record) { r.Paused, r.Resumed = false, true })
	requested  = userChange(func(r *spool.Record) { r.Requested = r.Progress.Runs + 1 })
	single     = userChange(func(r *spool.Record) { r.Limit = 1 })
	failIfAny  = userChange(func(r *spool.Record) { r.Options = []spool.Option{{Name: "fail-if-any"}} })
)

func newRecord() spool.Record {
	return spool.Record{Status: spool.Status{State: spool.Pending, Due: minute(1), Progress: spool.Progress{Next: minute(1)}}}
}

// play returns the record after the events, and the actions of the last.
func play(events []event) (spool.Record, actions) {
	r := newRecord()
	var do actions
	for _, e := range events {
		if change, ok := e.(userChange); ok {
			change(&r)
		} else {
			r, do = transition(r, e)
		}
	}
	return r, do
}

func TestTransition(t *testing.T) {
	type want struct {
		state           spool.State
		runs, exit, due int // due is a minute, or 0 for none
		do              actions
	}
	putOff := runner.ErrPutOff
	cut := exits(1, 0)
	cut.outputCut = true
	noNextRun := runner.State{Progress: runner.Progress{Runs: 1}}
	stoppedState := runner.State{Progress: runner.Progress{Runs: 1, Exit: 143, Next: minute(2)}}

	for _, c := range []struct {
		name   string
		events []event
		want   want
	}{
		{"a new job is loaded", []event{found{}}, want{spool.Pending, 0, 0, 1, actions{load: true}}},
		{"a finished job is not", []event{cancelled, found{}}, want{spool.Cancelled, 0, 125, 0, actions{}}},
		{"a job that cannot be built fails", []event{rejected{errors.New("no zone")}}, want{spool.Failed, 0, 125, 0, actions{}}},
		{"a start is counted", []event{begins(1)}, want{spool.Running, 1, 0, 2, actions{}}},
		{"hooks count as running", []event{begins(1), exits(1, 0)}, want{spool.Running, 1, 0, 2, actions{}}},
		{"the job then waits", []event{begins(1), exits(1, 0), isOver(1)}, want{spool.Pending, 1, 0, 2, actions{}}},
		{"unless another run goes on", []event{begins(1), begins(2), progressed{state: after(2, 1)}}, want{spool.Running, 2, 0, 3, actions{}}},
		{"or it is about to end", []event{begins(1), progressed{state: noNextRun}}, want{spool.Running, 1, 0, 0, actions{}}},
		{"success", []event{begins(1), completes(1, 0)}, want{spool.Done, 1, 0, 0, actions{}}},
		{"failure", []event{begins(1), completes(1, 3)}, want{spool.Failed, 1, 3, 0, actions{}}},
		{"a timeout is a failure", []event{begins(1), completes(1, 124)}, want{spool.Failed, 1, 124, 0, actions{}}},
		{"no run in time", []event{completes(0, 124)}, want{spool.Missed, 0, 124, 0, actions{}}},

		{"cancel stops the run", []event{begins(1), cancelling, called{after(1, 1)}}, want{spool.Running, 1, 0, 2, actions{interrupt: true}}},
		{"and then ends the job", []event{begins(1), cancelling, isStopped(1), isOver(1), interrupted{state: after(1, 0)}}, want{spool.Cancelled, 1, 125, 0, actions{}}},
		{"cancel beats a start", []event{cancelled, begins(1)}, want{spool.Cancelled, 0, 125, 0, actions{refuse: putOff, interrupt: true}}},
		{"and an overlapping start", []event{begins(1), cancelling, begins(2)}, want{spool.Running, 1, 0, 2, actions{refuse: putOff, interrupt: true}}},
		{"a cancel that no call follows", []event{begins(1), cancelling, isOver(1)}, want{spool.Running, 1, 0, 2, actions{cancel: true}}},
		{"a retired job's run goes on", []event{begins(1), retired, called{after(1, 1)}}, want{spool.Running, 1, 0, 2, actions{cancel: true}}},
		{"and has no successor", []event{begins(1), retired, begins(2)}, want{spool.Running, 1, 0, 2, actions{refuse: putOff, cancel: true}}},
		{"even its last run leaves it cancelled", []event{begins(1), retired, completes(1, 0)}, want{spool.Cancelled, 1, 125, 0, actions{}}},

		{"pause", []event{paused, called{after(0, 0)}}, want{spool.Pending, 0, 0, 1, actions{pause: true}}},
		{"pause twice", []event{paused, called{pausedAfter(0)}}, want{spool.Pending, 0, 0, 1, actions{}}},
		{"pause beats a start", []event{paused, begins(1)}, want{spool.Pending, 0, 0, 1, actions{refuse: putOff, pause: true}}},
		{"a paused job waits", []event{begins(1), paused, progressed{state: pausedAfter(1)}}, want{spool.Pending, 1, 0, 0, actions{}}},
		{"resume", []event{paused, unpaused, called{pausedAfter(0)}}, want{spool.Pending, 0, 0, 1, actions{resume: true}}},
		{"resume is done once", []event{unpaused, resumed{after(0, 0)}, called{after(0, 0)}}, want{spool.Pending, 0, 0, 1, actions{}}},
		{"resume counts no run", []event{unpaused, resumed{after(1, 1)}}, want{spool.Pending, 0, 0, 1, actions{}}},
		{"run now", []event{requested, called{after(0, 0)}}, want{spool.Pending, 0, 0, 1, actions{run: 1}}},
		{"run now in a pause", []event{paused, requested, begins(1)}, want{spool.Running, 1, 0, 2, actions{}}},
		{"is one run", []event{paused, requested, begins(1), isOver(1), begins(2)}, want{spool.Pending, 1, 0, 2, actions{refuse: putOff, pause: true}}},
		{"a run that is due meets the request", []event{requested, begins(1), called{after(1, 1)}}, want{spool.Running, 1, 0, 2, actions{}}},

		{"a signal leaves a job waiting", []event{begins(1), isStopped(1), interrupted{state: stoppedState}}, want{spool.Pending, 1, 0, 2, actions{}}},
		{"but fails its last run", []event{single, begins(1), isStopped(1), interrupted{state: stoppedState}}, want{spool.Failed, 1, 143, 0, actions{}}},

		{"crash in a run", []event{begins(1), found{}}, want{spool.Running, 1, 0, 2, actions{recover: true}}},
		{"crash in a hook", []event{begins(1), exits(1, 0), found{}}, want{spool.Running, 1, 0, 2, actions{recover: true}}},
		{"crash in a wait", []event{begins(1), isOver(1), found{}}, want{spool.Pending, 1, 0, 2, actions{load: true}}},
		{"a lost run counts", []event{begins(1), recovered{}, found{}}, want{spool.Pending, 1, 0, 2, actions{load: true}}},
		{"a lost last run", []event{single, begins(1), recovered{}}, want{spool.Lost, 1, 125, 0, actions{}}},
		{"a goal is met once", []event{begins(1), decides(1, 0, runner.GoalMet), recovered{}}, want{spool.Done, 1, 0, 0, actions{}}},
		{"a failure ends the job still", []event{begins(1), decides(1, 3, runner.RunFailed), recovered{}}, want{spool.Failed, 1, 3, 0, actions{}}},
		{"a last run that ended is not lost", []event{single, begins(1), decides(1, 0, runner.Completed), recovered{}}, want{spool.Done, 1, 0, 0, actions{}}},
		{
			"a lost run that a later one outlived",
			[]event{failIfAny, begins(1), begins(2), exits(2, 0), recoveredWith(journal.Run{Number: 1}), begins(3), exits(3, 0), completes(3, 0)},
			want{spool.Failed, 3, 125, 0, actions{}},
		},
		{
			"a success that only its row has",
			[]event{failIfAny, begins(1), recoveredWith(journal.Run{Number: 1, State: journal.Done}), begins(2), exits(2, 0), completes(2, 0)},
			want{spool.Done, 2, 0, 0, actions{}},
		},
		{"crash during a cancel", []event{begins(1), cancelling, recovered{}}, want{spool.Cancelled, 1, 125, 0, actions{}}},
		{"crash of a retired job", []event{begins(1), retired, recovered{}}, want{spool.Cancelled, 1, 125, 0, actions{}}},
		{"a request survives a crash", []event{begins(1), requested, recovered{}, called{after(1, 0)}}, want{spool.Pending, 1, 0, 2, actions{run: 2}}},
		{"so does cut output", []event{begins(1), cut, recovered{}, begins(2), exits(2, 0), completes(2, 0)}, want{spool.Failed, 2, 125, 0, actions{}}},
		{"and the first failure", []event{failIfAny, begins(1), exits(1, 7), recovered{}, begins(2), exits(2, 9), completes(2, 9)}, want{spool.Failed, 2, 7, 0, actions{}}},
		{"which a lost run is", []event{failIfAny, begins(1), recovered{}, begins(2), exits(2, 0), completes(2, 0)}, want{spool.Failed, 2, 125, 0, actions{}}},
	} {
		r, do := play(c.events)
		if got := (want{r.State, r.Progress.Runs, r.Exit, r.Due.Minute(), do}); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", c.name, got, c.want)
		}
	}
}

func TestLastRun(t *testing.T) {
	for _, c := range []struct {
		name         string
		events       []event
		number, exit int
	}{
		{"none has ended", []event{begins(1)}, 0, 0},
		{"the one before", []event{begins(1), exits(1, 3), isOver(1), begins(2)}, 1, 3},
		{"the highest, not the latest", []event{begins(1), begins(2), exits(2, 4), exits(1, 3)}, 2, 4},
		{"a lost run", []event{begins(1), recovered{}}, 1, 125},
		{"an end that only its row has", []event{begins(1), recoveredWith(journal.Run{Number: 1, State: journal.Failed, Exit: 3})}, 1, 3},
		{"a run whose hook was lost", []event{begins(1), exits(1, 3), recovered{}}, 1, 3},
	} {
		r, _ := play(c.events)
		if last, _ := r.LastRun(); last.Number != c.number || last.Exit != c.exit {
			t.Errorf("%s: got %+v, want run %d with status %d", c.name, last, c.number, c.exit)
		}
	}
}

// Keepers crash, come back with a stale count, and race users, in any order.
func TestNoRunIsAllowedTwice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	total := 0
	for range 500 {
		r, highest := newRecord(), 0
		for range 40 {
			if !r.Finished() && random.IntN(4) == 0 {
				changes := []userChange{paused, unpaused, unpaused, unpaused, requested, requested, cancelling, retired}
				changes[random.IntN(len(changes))](&r)
			}
			n := r.Progress.Runs
			events := []event{begins(n + 1), begins(max(n, 1)), exits(n, 0), isOver(n), found{}, recovered{}, interrupted{state: after(n, 0)}}
			e, before := events[random.IntN(len(events))], r
			var do actions
			r, do = transition(r, e)
			if before.Finished() && !reflect.DeepEqual(r, before) {
				t.Fatalf("%T changed the finished record %+v", e, before)
			}
			start, isStart := e.(starting)
			if !isStart || do.refuse != nil {
				continue
			}
			forbidden := before.Finished() || before.Cancelling || before.Retired || before.Paused && before.Requested == 0
			if forbidden || start.run.Number != highest+1 {
				t.Fatalf("run %d was allowed after run %d, by %+v", start.run.Number, highest, before)
			}
			highest++
			total++
		}
	}
	if total < 1000 {
		t.Errorf("only %d runs were allowed", total)
	}
}

func TestBatchWait(t *testing.T) {
	for _, c := range []struct {
		previous    time.Duration
		load, limit float64
		want        time.Duration
	}{
		{time.Minute, 1.4, 1.5, 0},
		{time.Minute, 1.5, 1.5, loadInterval},
		{time.Minute, 0, 0, loadInterval},
		{20 * time.Second, 0, 1.5, 40 * time.Second},
	} {
		if got := batchWait(c.previous, c.load, c.limit); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
