package detach_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A submission is one job of the stress test, and what its user was told.
type submission struct {
	after     time.Duration
	cancel    bool
	id        string
	cancelled bool
}

func TestStress(t *testing.T) {
	u := newUser(t)
	const seed, jobs, submitters = 6, 200, 8
	random := rand.New(rand.NewPCG(seed, 0))
	plan, next := make([]submission, jobs), make(chan int, jobs)
	for i := range plan {
		plan[i] = submission{after: time.Duration(random.IntN(3)) * 40 * time.Millisecond, cancel: random.IntN(3) == 0}
		next <- i
	}
	close(next)

	var work sync.WaitGroup
	for range submitters {
		work.Go(func() {
			for i := range next {
				s := &plan[i]
				r := u.run("--detach", "--after", s.after.String(), fmt.Sprintf("echo start >>job%d; sleep 0.02; echo end >>job%[1]d", i))
				if s.id = strings.TrimSpace(r.stdout); s.id != "" && s.cancel {
					s.cancelled = u.run("cancel", s.id).status == 0
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { work.Wait(); close(done) }()
	kills := u.killKeeperAtRandom(random, done)

	u.ok("resume")
	u.awaitNoKeeper()
	listed, tally := u.jobs(), map[string]int{}
	for i, s := range plan {
		j, known := listed[s.id]
		delete(listed, s.id)
		trace := u.read(fmt.Sprint("job", i))
		var sound bool
		switch tally[j.State]++; j.State {
		case "":
			sound = s.id == "" && trace == ""
		case "done":
			sound = trace == "start\nend\n" && j.Runs == 1 && !s.cancelled
		case "cancelled":
			sound = s.cancel && strings.Count(trace, "start") <= j.Runs && j.Runs <= 1
		case "lost":
			sound = strings.Count(trace, "start") <= 1 && j.Runs == 1 && !s.cancelled
		}
		if !sound {
			t.Errorf("submission %d, %+v: listed %t as %+v, and wrote %q", i, s, known, j, trace)
		}
	}
	t.Logf("%d kills: %v", kills, tally)
	equal(t, "the jobs that nobody was told of", len(listed), 0)
	if kills == 0 || tally["done"] == 0 || tally["cancelled"] == 0 {
		t.Error("the test did not race what it should")
	}
}

// killKeeperAtRandom returns how many it has killed by the time done is closed.
func (u *user) killKeeperAtRandom(random *rand.Rand, done <-chan struct{}) (kills int) {
	for {
		select {
		case <-done:
			return kills
		case <-time.After(time.Duration(random.Int64N(int64(150 * time.Millisecond)))):
			if pid := u.keeper(); pid != 0 && syscall.Kill(pid, syscall.SIGKILL) == nil {
				kills++
			}
		}
	}
}
