package main

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/every/every/queue"
)

// The measures of a round, each for one task.
const (
	schedule = iota // ns to add it, due in one to two hours
	cancel          // ns to cancel it, in an order unrelated to due time
	run             // ns to add and run it, due within a millisecond
	drain           // ns to run it from a backlog, once the one worker is free
	size            // bytes that it holds while it waits
	measures
)

// A score holds each measure, or zero where one does not apply.
type score [measures]int64

// spread is the longest delay of a task that is meant to run.
const spread = time.Millisecond

// A subject is a scheduler under test, whose tasks have handles of type H.
type subject[H any] struct {
	after  func(d time.Duration) H                          // adds a task that is to be cancelled
	cancel func(H)                                          // cancels it
	burst  func(left *sync.WaitGroup) func(d time.Duration) // returns a way to add tasks that count down left
	hold   func(gate <-chan struct{})                       // occupies the worker until gate closes; may be nil
}

// round measures n tasks, repeats times over. Bench.java does the same.
func (s subject[H]) round(n, repeats int) score {
	var total score
	timed := func(measure int, f func()) {
		start := time.Now()
		f()
		total[measure] += int64(time.Since(start))
	}
	var left sync.WaitGroup
	add := s.burst(&left)
	burst := func() {
		left.Add(n)
		for i := range n {
			add(scatter(i, spread))
		}
	}
	tasks := make([]H, n)
	before := liveBytes()
	for r := range repeats {
		timed(schedule, func() {
			for i := range tasks {
				tasks[i] = s.after(time.Hour + scatter(i, time.Hour))
			}
		})
		if r == 0 {
			total[size] = (liveBytes() - before) * int64(repeats)
		}
		timed(cancel, func() {
			var none H
			for i := range int64(n) {
				j := i * 7919 % int64(n) // a prime, so every task comes once
				s.cancel(tasks[j])
				tasks[j] = none
			}
		})
		timed(run, func() { burst(); left.Wait() })
		if s.hold != nil {
			gate := make(chan struct{})
			s.hold(gate)
			burst()
			time.Sleep(spread)
			timed(drain, func() { close(gate); left.Wait() })
		}
	}
	for m := range total {
		total[m] /= int64(n * repeats)
	}
	return total
}

// scatter hashes i to a duration below limit.
func scatter(i int, limit time.Duration) time.Duration {
	const golden = 0x9E3779B97F4A7C15
	x := uint64(i+1) * golden
	return time.Duration((x^x>>32)*golden>>1) % limit
}

func liveBytes() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func queueRound(n, repeats int) (score, error) {
	pool, err := queue.New(queue.Config{Workers: 1})
	if err != nil {
		return score{}, err
	}
	// A pool refuses a function only once it is shut down.
	s := subject[*queue.Future[int]]{
		after: func(d time.Duration) *queue.Future[int] {
			f, _ := queue.Schedule(pool, queue.After(d), func(context.Context) (int, error) { return 0, nil })
			return f
		},
		cancel: func(f *queue.Future[int]) { f.Cancel(false) },
		burst: func(left *sync.WaitGroup) func(time.Duration) {
			task := func(context.Context) (int, error) { left.Done(); return 0, nil } //nolint:unparam // Schedule's signature
			return func(d time.Duration) { _, _ = queue.Schedule(pool, queue.After(d), task) }
		},
		hold: func(gate <-chan struct{}) { _, _ = pool.Execute(func(context.Context) { <-gate }) },
	}.round(n, repeats)
	pool.Shutdown()
	return s, pool.AwaitTermination(context.Background())
}

func afterFuncRound(n, repeats int) (score, error) {
	return subject[*time.Timer]{
		after:  func(d time.Duration) *time.Timer { return time.AfterFunc(d, func() {}) },
		cancel: func(t *time.Timer) { t.Stop() },
		burst: func(left *sync.WaitGroup) func(time.Duration) {
			task := left.Done
			return func(d time.Duration) { time.AfterFunc(d, task) }
		},
	}.round(n, repeats), nil
}
