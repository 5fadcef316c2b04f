package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/sys"
	"github.com/every/every/runner"
)

// ProcessName is the name under which this binary is the keeper.
const ProcessName = ipc.ProcessName

// Main is the keeper's process, and returns its exit status. Its one argument is
// the state folder.
func Main(console *output.Console, args []string) int {
	// A signal that is caught, unlike one that our starter ignored, has its
	// default action in the jobs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	sys.NotifyQuit(signals)

	var once sync.Once
	tellStarter := func(text string) {
		once.Do(func() {
			_, _ = os.Stdout.WriteString(text) // it may have gone
			_ = unix.Dup2(unix.Stdin, unix.Stdout)
		})
	}
	report := func(err error) { console.Error(fmt.Errorf("%s: %w", time.Now().Format(time.RFC3339), err)) }
	if err := keep(args, signals, report, func() { tellStarter(ipc.Ready) }); err != nil {
		tellStarter(err.Error())
		return runner.StatusError
	}
	return 0
}

// keep calls ready once nothing is left that could keep the jobs from being run.
func keep(args []string, signals <-chan os.Signal, report func(error), ready func()) error {
	if len(args) != 1 {
		return errors.New("the keeper needs a state folder")
	}
	s, err := spool.Open(args[0])
	if err != nil {
		return err
	}
	k, err := newKeeper(s, report)
	if err != nil {
		return err
	}
	lock, err := takeOver(s.Folder(), signals, ready)
	if err != nil {
		return fmt.Errorf("cannot keep the jobs in %q: %w", args[0], problem.Cause(err))
	}
	ready()
	if lock != nil {
		defer lock.Close()
		defer k.runner.Close()
		k.serve(lock, signals)
	}
	return nil
}

// The wait between checks on a keeper that is to leave doubles between these bounds.
const (
	minTakeOverDelay = time.Millisecond
	maxTakeOverDelay = 100 * time.Millisecond
)

// takeOver returns the keeper's lock, or nil if another process is bound to look at
// every job. If the present keeper is older, or leaving, it calls waiting and waits
// for it to go, or for a signal.
func takeOver(dir folder.Folder, signals <-chan os.Signal, waiting func()) (*ipc.KeeperLock, error) {
	var told ipc.Keeper
	for delay := minTakeOverDelay; ; delay = min(2*delay, maxTakeOverDelay) {
		lock, err := ipc.LockKeeper(dir)
		if lock != nil || err != nil {
			return lock, err
		}
		if _, answered := ipc.Ask(dir, ipc.AllJobs); answered {
			return nil, nil
		}
		// The call makes an older keeper start the jobs that it can, and leave when it may.
		present, ok := ipc.Find(dir)
		if ok && present.Older() && present != told && ipc.Tell(dir, ipc.Call{Version: spool.Version, ID: ipc.AllJobs}) {
			told = present
		}

		// One process waits for all: whoever has this lock has yet to try again.
		successor, err := ipc.LockSuccessor(dir)
		if successor == nil && err == nil {
			return nil, nil
		}
		waiting()
		select {
		case <-signals:
			return nil, nil
		case <-time.After(delay):
		}
		if successor != nil {
			successor.Close()
		}
	}
}
