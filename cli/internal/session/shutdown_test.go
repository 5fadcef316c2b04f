package session

import (
	"syscall"
	"testing"
	"time"

	"github.com/every/every/cli/internal/job"
)

func TestShutdownStages(t *testing.T) {
	const interrupt, term, hangup, quit = syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT
	type step struct {
		millisecond int
		signal      syscall.Signal
		want        job.Stage
	}
	waiting := job.Shutdown{First: job.Wait}
	for name, c := range map[string]struct {
		start shutdown
		steps []step
		death syscall.Signal
	}{
		"each signal goes one stage on": {
			shutdown{policy: waiting},
			[]step{{0, term, job.Wait}, {200, interrupt, job.Interrupt}, {400, quit, job.Kill}, {600, term, job.Kill}}, term,
		},
		"the policy gives the first stage": {
			shutdown{policy: job.Shutdown{First: job.Interrupt}},
			[]step{{0, interrupt, job.Interrupt}, {200, interrupt, job.Kill}}, interrupt,
		},
		"kill comes at once": {shutdown{policy: job.Shutdown{First: job.Kill}}, []step{{0, quit, job.Kill}}, quit},
		"close signals are one, timed from the last that counted": {
			shutdown{policy: waiting},
			[]step{{0, term, job.Wait}, {60, interrupt, job.Wait}, {99, term, job.Wait}, {100, term, job.Interrupt}}, term,
		},
		"only the first hangup counts": {
			shutdown{policy: waiting},
			[]step{{0, term, job.Wait}, {200, hangup, job.Interrupt}, {400, hangup, job.Interrupt}, {600, term, job.Kill}}, term,
		},
		"a hangup that did not count is still the first": {
			shutdown{policy: waiting},
			[]step{{0, term, job.Wait}, {10, hangup, job.Wait}, {400, hangup, job.Wait}}, term,
		},
		"a signal that we sent ourselves does not count": {
			shutdown{policy: waiting, stage: job.Wait, signal: interrupt, ownSignals: 1},
			[]step{{500, interrupt, job.Wait}, {510, interrupt, job.Interrupt}}, interrupt,
		},
		"a signal after the quit key kills": {
			shutdown{policy: waiting, stage: job.Interrupt}, []step{{0, interrupt, job.Kill}}, interrupt,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, start := c.start, time.Now()
			for _, s := range c.steps {
				d.stage = d.countSignal(s.signal, start.Add(time.Duration(s.millisecond)*time.Millisecond))
				if d.stage != s.want {
					t.Fatalf("after %v at %d ms the stage is %d, want %d", s.signal, s.millisecond, d.stage, s.want)
				}
			}
			if d.signal != c.death {
				t.Errorf("we would die of %v, want %v", d.signal, c.death)
			}
		})
	}
}
