package process_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

func TestWatchTable(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile("testdata/watch.tsv")
	check(t, err)
	for line := range strings.Lines(string(table)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		row := strings.Split(line, "\t")
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			s := newScene(t).sh(row[0])
			if strings.Contains(row[0], " -e ") {
				if s.WaitFor("a pause or the end", func(screen testbed.Screen) bool { return screen.Contains("press a key") || s.Exited() }); !s.Exited() {
					s.Send("x")
				}
			}
			status, runs := strconv.Itoa(s.Wait()), strconv.Itoa(len(s.read("runs")))
			if status != row[1] || runs != row[2] {
				t.Errorf("exit %s after %s runs, want %s after %s; the screen:\n%s", status, runs, row[1], row[2], s.Screen())
			}
		})
	}
}

func TestWatchThatIsInterruptedDoesNotSucceed(t *testing.T) {
	t.Parallel()
	for _, redirection := range []string{"", "> /dev/null"} {
		s := newScene(t).sh("exec every watch -g exec nap " + redirection)
		run := s.pid("run.pid")
		s.Send(ctrlC)
		s.wantDeath(syscall.SIGINT)
		s.wantGone(run)
	}
}

func TestWatchWithNoTerminalStreams(t *testing.T) {
	t.Parallel()
	s := newScene(t).sh(`COLUMNS=50 watch -n 0.1 -q 1 'echo $COLUMNS $LINES' > out 2>&1`)
	s.wantExit(0)
	s.wantFile("out", "50 24\n50 24\n")
}
