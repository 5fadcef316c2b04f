package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/cli/internal/when"
)

// An input is what becomes of our stdin.
type input struct {
	inherited *os.File
	replayed  []byte
	// unread is set while stdin might hold something that no run will see, and
	// nobody has been told.
	unread atomic.Bool
}

// openInput applies --stdin. It returns early if the session gets a signal.
func openInput(session *session, s *spec.Spec, singleRun, inView bool) (*input, error) {
	in := new(input)
	var err error
	switch {
	case s.Stdin == "none", s.File == "-":
	case s.Stdin == "replay":
		if output.IsTerminal(os.Stdin) {
			session.console.Say("type the input to replay, then Ctrl-D")
		}
		in.replayed, err = meanwhile(session, func() ([]byte, error) { return readReplay(s.MaxOutput) })
	case inView && output.IsTerminal(os.Stdin):
		if s.Stdin == "inherit" {
			err = problem.WithHint(errors.New("--stdin inherit cannot be used with the view"), "the view reads the terminal for its keys")
		}
	case s.Stdin == "inherit", singleRun:
		in.inherited = os.Stdin
	default:
		info, failed := os.Stdin.Stat()
		in.unread.Store(failed == nil && info.Mode()&os.ModeDevice == 0)
	}
	return in, err
}

func readReplay(limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, max(limit, limit+1)))
	if err != nil {
		return nil, fmt.Errorf("--stdin replay: %w", err)
	}
	if int64(len(data)) > limit {
		return nil, problem.WithHint(fmt.Errorf("--stdin replay: the input is over %s", when.FormatSize(limit)),
			"raise --max-output, or have the command read a file")
	}
	return data, nil
}

// warnIfUnread warns, once, if there is input. Many callers give us a pipe that
// nobody ever writes to, which is no mistake.
func (in *input) warnIfUnread(console *output.Console) {
	if !in.unread.Load() {
		return
	}
	if waiting, _ := unix.IoctlGetInt(int(os.Stdin.Fd()), bytesWaiting); waiting > 0 && in.unread.Swap(false) {
		console.Warn(errors.New("piped input is not read; use --stdin replay to give it to each run, or --stdin none to ignore it"))
	}
}
