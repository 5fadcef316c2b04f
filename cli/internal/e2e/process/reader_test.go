package process_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/every/every/cli/internal/testbed"
)

// piped starts every with its stdout on a pipe, and returns the other end.
func (s *scene) piped(args ...string) *os.File {
	s.t.Helper()
	r, w, err := os.Pipe()
	check(s.t, err)
	defer w.Close()
	s.t.Cleanup(func() { r.Close() })
	check(s.t, r.SetDeadline(time.Now().Add(testbed.Patience)))
	cmd := exec.Command(testbed.Binary(), args...)
	cmd.Stdout = w
	s.start(cmd)
	return r
}

func TestClosedStdoutStopsTheRunAndKillsUs(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"--no-pty", "--json", "--timestamps", "--last"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			stdout := s.piped("1h", format, "--grace", "50ms", "tree")
			tree := s.pids("tree.1", 4)
			stdout.Close()
			s.wantDeath(syscall.SIGPIPE)
			s.wantGone(tree...)
			s.wantScreen("")
		})
	}
}

func TestSlowReaderLosesNothing(t *testing.T) {
	t.Parallel()
	// More than a pipe holds, but so little that a run can end with it unread.
	const size = 100_000
	formats := []string{"--json", "--timestamps", "--last", "--pty", "--until-match=never"}
	var scenes []*scene
	var outputs []*os.File
	for _, format := range formats {
		s := newScene(t)
		s.write("text", strings.Repeat("#", size))
		scenes, outputs = append(scenes, s), append(outputs, s.piped("0", "-c1", "--grace", "0", format, "echo $$ > run.pid; cat text"))
		s.pid("run.pid")
	}
	time.Sleep(1200 * time.Millisecond) // longer than every waits for a reader after a signal
	for i, s := range scenes {
		text, err := io.ReadAll(outputs[i])
		check(t, err)
		if got := strings.Count(string(text), "#"); got != size {
			t.Errorf("%s: %d bytes of %d came through", formats[i], got, size)
		}
		s.Wait()
	}
}

func TestStuckReaderDoesNotKeepUsFromEnding(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	stdout := s.piped("0", "--timestamps", "--grace", "0", "echo $$ > run.pid; exec yes")
	run := s.pid("run.pid")
	_, err := stdout.Read(make([]byte, 1))
	check(t, err)
	s.Signal(syscall.SIGTERM)
	s.wantDeath(syscall.SIGTERM)
	s.wantGone(run)
}
