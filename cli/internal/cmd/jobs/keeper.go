package jobs

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/spool/keeper"
	"github.com/every/every/runner"
)

// newKeeper returns the command that the binary is when started as [spool.KeeperName].
func newKeeper() *command.Command {
	return command.New(command.Command{Name: "keeper", Links: []string{spool.KeeperName}, LinkOnly: true},
		command.Spec[command.NoOptions]{Run: func(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
			return runKeeper(call.Console, call.Args()), nil
		}})
}

func runKeeper(console *output.Console, args []string) exit.Status {
	// A signal that is caught, unlike one that our starter ignored, has its
	// default action in the jobs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)

	var once sync.Once
	tellStarter := func(text string) {
		once.Do(func() {
			_, _ = os.Stdout.WriteString(text) // it may have gone
			_ = unix.Dup2(unix.Stdin, unix.Stdout)
		})
	}
	store, post, err := takePost(args, func() bool {
		tellStarter(spool.KeeperReady)
		return len(signals) == 0
	})
	if err != nil {
		tellStarter(err.Error())
		return exit.Status{Code: runner.StatusError}
	}
	tellStarter(spool.KeeperReady)
	if post == nil {
		return exit.Status{}
	}
	defer post.Close()
	report := func(err error) { console.Error(fmt.Errorf("%s: %w", time.Now().Format(time.RFC3339), err)) }
	if err := keeper.Keep(store, post, signals, report); err != nil {
		report(err)
		return exit.Status{Code: runner.StatusError}
	}
	return exit.Status{}
}

func takePost(args []string, keepWaiting func() bool) (*spool.Spool, *spool.Post, error) {
	if len(args) != 1 {
		return nil, nil, errors.New("the keeper needs a state folder")
	}
	store, err := spool.Open(args[0])
	if err != nil {
		return nil, nil, err
	}
	post, err := store.TakePost(keepWaiting)
	return store, post, err
}
