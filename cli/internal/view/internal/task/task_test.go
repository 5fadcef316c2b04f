package task

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func sleeping(d time.Duration, result string) func(context.Context) string {
	return func(context.Context) string {
		time.Sleep(d)
		return result
	}
}

func TestOnlySlowWorkCallsDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done := make(chan struct{}, 2)
		g := &Group{Context: t.Context(), Wait: time.Second, Done: func() { done <- struct{}{} }}
		var task Task[string]
		task.Start(g, sleeping(time.Millisecond, "quick"))
		if got, _ := task.Take(); got != "quick" || task.Busy() {
			t.Errorf("got %q, and busy is %t", got, task.Busy())
		}
		start := time.Now()
		task.Start(g, sleeping(time.Hour, "slow"))
		if _, ok := task.Take(); ok || time.Since(start) != g.Wait {
			t.Errorf("after %v, a result: %t", time.Since(start), ok)
		}
		<-done
		if got, _ := task.Take(); got != "slow" || len(done) > 0 {
			t.Errorf("got %q, and %d further calls", got, len(done))
		}
	})
}

func TestCancelledWorkDoesNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done, started := make(chan struct{}), make(chan int, 10)
		g := &Group{Context: t.Context(), Wait: time.Second, Done: func() { close(done) }}
		var task Task[int]
		for i := range 10 {
			task.Start(g, func(context.Context) int {
				started <- i
				time.Sleep(time.Hour)
				return i
			})
		}
		<-done
		if got, _ := task.Take(); got != 9 || len(started) != maxRunning+1 {
			t.Errorf("got %d, after %d starts", got, len(started))
		}
	})
}

func TestTakePanicsIfTheWorkDid(t *testing.T) {
	var task Task[int]
	task.Start(&Group{Context: t.Context(), Wait: time.Hour}, func(context.Context) int { panic("boom") })
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v", cause)
		}
	}()
	task.Take()
}
