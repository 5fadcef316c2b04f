package queue

import (
	"errors"
	"fmt"
)

var (
	// ErrDone is returned by a run to end its series successfully.
	ErrDone = errors.New("series is done")
	// ErrCancelled is the outcome of a task ended by Cancel or by a shutdown.
	ErrCancelled = errors.New("task was cancelled")
	// ErrRejected is returned for a task submitted after a shutdown began.
	ErrRejected = errors.New("pool is shut down")

	errGoexit  = errors.New("task called runtime.Goexit")
	errNoFuncs = errors.New("there is no function to run")
	errNilFunc = errors.New("task function is nil")
)

// A PanicError is the outcome of a task that panicked.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // the panicking goroutine's stack trace
}

func (e *PanicError) Error() string { return fmt.Sprintf("task panicked: %v", e.Value) }

// Unwrap returns Value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}
