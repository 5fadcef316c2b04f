package ship_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

// An emulator runs the arm64 binary under qemu, with a state folder of its own.
// The commands that the binary starts are the machine's.
type emulator struct {
	qemu, binary, state string
}

func (e emulator) every(args ...string) *exec.Cmd { return e.calledAs("every", args...) }

func (e emulator) calledAs(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(e.qemu, append([]string{"-0", name, e.binary}, args...)...)
	cmd.Env = testbed.Env("EVERY_STATE_DIR=" + e.state)
	return cmd
}

func (e emulator) want(t *testing.T, status int, stdout string, args ...string) {
	t.Helper()
	if got := run(t, e.every(args...)); got.status != status || got.stdout != stdout {
		t.Errorf("every %q: %+v, want status %d and stdout %q", args, got, status, stdout)
	}
}

func TestArm64UnderEmulation(t *testing.T) {
	t.Parallel()
	e := emulator{need(t, "qemu-aarch64-static"), filepath.Join(t.TempDir(), "every"), filepath.Join(t.TempDir(), "state")}
	testbed.Binary() // makes go test run this again when a source file changes
	build := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-tags", "urfave_cli_no_docs", "-o", e.binary, root)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH=arm64")
	if got := run(t, build); got.status != 0 {
		t.Fatal(got.stderr)
	}

	t.Run("in the foreground", func(t *testing.T) {
		e.want(t, 3, "1\n2\n3\n", "50ms", "-c3", "echo $EVERY_RUN; exit $EVERY_RUN")
		e.want(t, 0, "tick\n", "--cron", "* * * * * *", "-c1", "echo", "tick")
		e.want(t, 0, "ready\n", "0", "--until-match", "ready", "echo ready; sleep 600")
		e.want(t, 124, "", "--after", "0", "--timeout", "50ms", "sleep", "600")
	})

	t.Run("detached", func(t *testing.T) {
		e.startKeeper(t)
		e.want(t, 0, "2\n", "--detach", "50ms", "-c2", "echo $EVERY_RUN; exit 4")
		e.want(t, 4, "", "wait", "2")
		e.want(t, 0, "1\n2\n", "logs", "2")
	})

	t.Run("the view", func(t *testing.T) {
		term := testbed.Start(t, e.every("1h", "--diff", "echo output $EVERY_RUN"), 80, 24)
		term.WaitText("output 1")
		term.Signal(syscall.SIGUSR1)
		if screen := term.WaitText("output 2"); !screen.Alternate {
			t.Errorf("the view is not full screen:\n%s", screen)
		}
		term.Send("q")
		if status := term.Wait(); status != 0 || !term.Restored() {
			t.Errorf("status %d; the terminal is restored: %t", status, term.Restored())
		}
	})
}

// startKeeper starts an emulated keeper. The binary cannot do that itself, since
// a kernel runs a foreign program only if it has been set up to. So the native
// binary stores job 1, which gives the keeper a reason to stay.
func (e emulator) startKeeper(t *testing.T) {
	t.Helper()
	store := every("--detach", "--after", "1h", "true")
	store.Env = testbed.Env("EVERY_STATE_DIR=" + e.state)
	if got := run(t, store); got.status != 0 {
		t.Fatalf("storing a job: %+v", got)
	}
	testbed.StopKeeper(t, e.state, syscall.SIGTERM)

	keeper := e.calledAs("every: keeper", e.state)
	stdout, err := keeper.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := keeper.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if pid := testbed.KeeperPid(e.state); pid != keeper.Process.Pid {
			t.Errorf("the keeper is process %d, and not the emulated one", pid)
		}
		testbed.StopKeeper(t, e.state, syscall.SIGTERM)
		if err := keeper.Wait(); err != nil {
			t.Errorf("the keeper: %v", err)
		}
	})
	if said, err := bufio.NewReader(stdout).ReadString('\n'); said != "ready\n" {
		t.Fatalf("the keeper said %q: %v", said, err)
	}
}
