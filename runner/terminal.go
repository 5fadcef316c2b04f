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

// A TerminalOwner uses our controlling terminal whenever no run has borrowed it,
// as a full-screen view does. Its methods must not wait for the terminal to take
// output, nor call this package.
type TerminalOwner interface {
	// Release is called before a loan. It must stop reading, and put back the modes
	// that it found. prompting is true if the run tried to change the modes. It is
	// false if the run only tried to read, or is a shell that wants the foreground.
	Release(prompting bool)
	// Reclaim is called after a loan, with the modes as Release left them.
	Reclaim()
}

// SetTerminalOwner applies to every Runner. Call it before any run starts.
func SetTerminalOwner(owner TerminalOwner) { proc.SetTerminalOwner(owner) }

// RecallTerminal takes the terminal back from a run that is waiting for other input,
// which the owner supplies. It leaves it with a run that has turned echo off. A
// shell may take it again, so call this for as long as the wait lasts.
func RecallTerminal() { proc.RecallTerminal() }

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
