package queue_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/every/every/queue"
)

func ExampleSchedule() {
	pool, err := queue.New(queue.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()

	answer, err := queue.Schedule(pool, queue.After(10*time.Millisecond), func(context.Context) (int, error) {
		return 6 * 7, nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Result(context.Background()))
	// Output: 42 <nil>
}

func ExamplePool_FixedRate() {
	pool, err := queue.New(queue.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()

	n := 0
	task, err := pool.FixedRate(queue.After(0), 5*time.Millisecond, queue.MissedOnce, func(context.Context) error {
		n++
		fmt.Println("tick", n)
		if n == 3 {
			return queue.ErrDone
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.Wait(context.Background()))
	// Output:
	// tick 1
	// tick 2
	// tick 3
	// <nil>
}

// A retry with backoff is a step that doubles its own delay.
func ExamplePool_Repeat() {
	pool, err := queue.New(queue.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()

	delay := time.Millisecond
	task, err := pool.Repeat(queue.After(0), func(context.Context) (queue.Due, error) {
		if delay *= 2; delay > 8*time.Millisecond {
			return queue.Due{}, errors.New("giving up")
		}
		fmt.Println("again in", delay)
		return queue.After(delay), nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.Wait(context.Background()))
	// Output:
	// again in 2ms
	// again in 4ms
	// again in 8ms
	// giving up
}

func ExampleTask_Wake() {
	pool, err := queue.New(queue.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Shutdown()

	flush, err := queue.Schedule(pool, queue.After(time.Hour), func(context.Context) (string, error) {
		return "flushed", nil
	})
	if err != nil {
		log.Fatal(err)
	}
	flush.Wake()
	fmt.Println(flush.Result(context.Background()))
	// Output: flushed <nil>
}

// Give the tasks some time to finish, then stop the rest.
func ExamplePool_Shutdown() {
	pool, err := queue.New(queue.Config{})
	if err != nil {
		log.Fatal(err)
	}
	tomorrow, err := queue.Schedule(pool, queue.At(time.Now().AddDate(0, 0, 1)), func(context.Context) (string, error) {
		return "good morning", nil
	})
	if err != nil {
		log.Fatal(err)
	}

	pool.Shutdown()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	if pool.AwaitTermination(ctx) != nil {
		fmt.Println("dropped:", len(pool.ShutdownNow()))
	}
	fmt.Println(tomorrow.Wait(context.Background()))
	// Output:
	// dropped: 1
	// task was cancelled
}
