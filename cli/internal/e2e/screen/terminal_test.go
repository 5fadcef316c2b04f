package screen_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

func TestQuitLeavesTheOutputBehind(t *testing.T) {
	t.Parallel()
	v := showing(t, "\x1b[32m"+numbered(100), "-d")
	v.Send("fq")
	v.wantExit(0)
	s := v.Screen()
	if want := strings.TrimPrefix(numbered(20), numbered(10)); s.String()+"\n" != want || s.StyleOf("line 11") != (testbed.Style{Fg: "2"}) {
		t.Errorf("left behind, in %+v:\n%s", s.StyleOf("line 11"), s)
	}
}

func TestEndOfTheJobLeavesItsLastOutput(t *testing.T) {
	t.Parallel()
	v := start(t, every(t, "", "0", "-w", "-c3", "echo run $EVERY_RUN; exit 4"))
	v.wantExit(4)
	if got := v.Screen().String(); got != "run 3" {
		t.Errorf("left behind:\n%s", got)
	}
}

func TestQuitWhileARunHangs(t *testing.T) {
	t.Parallel()
	v := start(t, every(t, "ready", "1h", "-w", "test $EVERY_RUN = 1 && cat out || exec sleep 1000"))
	v.awaitRun()
	v.Send(" ")
	v.WaitText("running", "\nready")
	v.Send("q")
	v.wantExit(0)
	if got := v.Screen().String(); got != "ready" {
		t.Errorf("left behind:\n%s", got)
	}
}

func TestQuitWithAGoalUnmet(t *testing.T) {
	t.Parallel()
	v := showing(t, "text", "--until-change")
	v.Send("q")
	v.wantExit(130)
}

func TestSignalsRestoreTheTerminal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		key    string
		signal syscall.Signal
	}{{"\x03", syscall.SIGINT}, {"\x1c", syscall.SIGQUIT}, {"", syscall.SIGINT}, {"", syscall.SIGTERM}} {
		v := showing(t, "text")
		v.Send(c.key)
		if c.key == "" {
			v.Signal(c.signal)
		}
		v.wantExit(128 + int(c.signal))
	}
}

// inShell types line at an interactive shell, in which $EVERY is the binary.
func inShell(t *testing.T, line string) *view {
	t.Helper()
	cmd := exec.Command("sh", "-i")
	cmd.Dir, cmd.Env = t.TempDir(), testbed.Env("EVERY="+testbed.Binary(), "PS1=ready> ", "ENV=")
	v := start(t, cmd)
	v.WaitText("ready>")
	v.Send(line + "\n")
	return v
}

func TestSuspendAndResume(t *testing.T) {
	t.Parallel()
	v := inShell(t, `"$EVERY" 1h -w seq 7 8`)
	v.awaitRun()
	for range 2 {
		v.Send("\x1a")
		testbed.Eventually(t, "the shell to have the terminal", func() bool { return v.Foreground() == v.Pid() && !v.Screen().Alternate })
		v.Send("fg\n")
		v.wantBody("7", "8")
	}
	v.Send("q")
	v.WaitFor("the main screen", func(s testbed.Screen) bool { return !s.Alternate })
	v.Send("echo status $?\n")
	v.WaitText("status 0")
}

func TestInTheBackgroundTheTerminalIsLeftAlone(t *testing.T) {
	t.Parallel()
	v := inShell(t, `"$EVERY" 1h -w 'seq 7 8; : >ran' &`)
	v.Send(until("ran") + "; echo it $((1+1))\n")
	v.WaitText("it 2")
	if strings.Contains(v.Raw(), "\x1b[?1049h") {
		t.Error("the view took the screen")
	}
	v.Send("fg\n")
	v.wantBody("7", "8")
}

func TestResizeOnlyRedraws(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(100))
	v.Send("f")
	v.wantTop(11)
	v.Resize(1, 1)
	v.WaitFor("one cell of output", func(s testbed.Screen) bool { return s.String() == "l" })
	v.Resize(40, 8)
	v.WaitText("every 1h  cat out", "ok", "line 11\n", "11-15 of 100")
	v.Resize(cols, rows)
	v.wantTop(11)
	v.WaitText(" run 1\n")
}

func TestKeysWorkWhenStdinIsNotTheTerminal(t *testing.T) {
	t.Parallel()
	cmd := every(t, "", "1h", "-w", "--stdin", "replay", "cat")
	cmd.Stdin = strings.NewReader("q is for the command\n")
	v := start(t, cmd)
	v.wantBody("q is for the command")
	v.Send("q")
	v.wantExit(0)
}

func TestClosedTerminalEndsTheJob(t *testing.T) {
	t.Parallel()
	v := showing(t, "text")
	v.HangUp()
	// If the signal is slow to come, the view's failure ends the job first.
	if got := v.Wait(); got != 128+int(syscall.SIGHUP) && got != 125 {
		t.Errorf("status %d", got)
	}
}

func TestStuckTerminalHoldsUpNeitherRunsNorQuitting(t *testing.T) {
	t.Parallel()
	// Each run changes every cell and its colour, so the terminal's buffer is soon full.
	const paint = `awk "BEGIN { for (i = 0; i < 800; i++) printf \"\033[38;5;%dm%d\", i % 200 + 16, (i + $EVERY_RUN) % 10 }"; printf . >>runs`
	v := start(t, every(t, "", "40ms", "-w", paint))
	v.WaitText("ok")
	v.Stall()
	size := func() int {
		data, _ := os.ReadFile(v.dir + "/runs")
		return len(data)
	}
	stalledAt := size()
	testbed.Eventually(t, "more runs", func() bool { return size() > stalledAt+30 })
	v.Send("q")
	if got := v.Wait(); got != 0 || v.Modes().Lflag&syscall.ICANON == 0 {
		t.Errorf("status %d, modes %+v", got, v.Modes())
	}
}
