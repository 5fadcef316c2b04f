//go:build !portable

package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestElapsedIsBootTimeEvenAfterASuspend(t *testing.T) {
	c := SystemClock().(*linuxClock)
	for _, slept := range []time.Duration{0, time.Hour} {
		// This is how a suspend leaves the clock.
		c.offset.Add(-int64(slept))
		c.synced.Add(-2 * int64(syncEvery))
		before, got, after := bootTime(), c.Elapsed(), bootTime()
		if got < before || got > after+time.Second {
			t.Errorf("Elapsed is %v, want %v to %v", got, before, after)
		}
	}
}

func TestPoolHoldsOneTimerfdUntilItTerminates(t *testing.T) {
	p, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	timer := p.timer.(*fdTimer)
	var info []byte
	if ctlErr := timer.conn.Control(func(fd uintptr) { info, err = os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", fd)) }); ctlErr != nil || err != nil {
		t.Fatal(ctlErr, err)
	}
	// The wall clock; absolute, and cancelled when the clock is set.
	for _, want := range []string{"clockid: 0\n", "settime flags: 03\n"} {
		if !strings.Contains(string(info), want) {
			t.Errorf("the timer lacks %q:\n%s", want, info)
		}
	}
	p.Shutdown()
	if err := p.AwaitTermination(t.Context()); err != nil {
		t.Fatal(err)
	}
	if timer.conn.Control(func(uintptr) {}) == nil {
		t.Error("the descriptor is still open")
	}
}

func TestPoolWorksWithNoDescriptorToSpare(t *testing.T) {
	time.Sleep(time.Nanosecond) // the runtime makes its own poller on first use
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	p, err := New(Config{})
	if err := errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)); err != nil {
		t.Fatal(err)
	}
	defer p.Shutdown()
	if _, portable := p.timer.(*goTimer); !portable {
		t.Errorf("the timer is a %T", p.timer)
	}
	future, err := Schedule(p, After(time.Millisecond), func(context.Context) (int, error) { return 1, nil })
	if err != nil {
		t.Fatal(err)
	}
	if err := future.Wait(t.Context()); err != nil {
		t.Error(err)
	}
}
