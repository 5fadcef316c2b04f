package runner

import (
	"errors"
	"sync"

	"github.com/every/every/runner/internal/proc"
)

// Terminal is a run's access to our controlling terminal.
type Terminal uint8

const (
	// TerminalOnRequest lends it to a run that asks, as a password prompt does.
	TerminalOnRequest Terminal = iota
	// TerminalFromStart lends it to each run before its program begins.
	TerminalFromStart
	// TerminalNever gives runs no controlling terminal, so prompts fail at once.
	TerminalNever
)

// Suspend stops every run of every Runner and takes back the terminal, calls
// meanwhile, and then lets them go on.
func Suspend(meanwhile func()) { proc.Suspend(meanwhile) }

var errTerminal = errors.New("the command needs the terminal, and is stopped until it can have it")

// setTerminal gives a run or a hook the job's access to the terminal.
func (j *activeJob) setTerminal(spec *proc.Spec) {
	var once sync.Once
	spec.Terminal = proc.Terminal(j.job.Terminal)
	spec.Denied = func() { once.Do(func() { j.noticeAsync(errTerminal) }) }
}

// relayTypedKey passes on a Ctrl-C or Ctrl-\ that reached only a process that
// held the terminal, and reports whether it did.
func (r *Runner) relayTypedKey(exit proc.Exit) bool {
	if exit.Typed == 0 || r.typed == nil {
		return false
	}
	r.typed(exit.Typed)
	return true
}
