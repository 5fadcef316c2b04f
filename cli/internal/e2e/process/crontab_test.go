package process_test

import (
	"syscall"
	"testing"
)

func TestReloadWarnsOfWhatIsNew(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.write("jobs", "every year on feb 29 at noon true\n")
	s.every("--file", "jobs")
	s.WaitText("first run")

	s.write("jobs", "RANDOM_DELAY=5\n0 0 29 2 * no-such-program\n")
	s.Signal(syscall.SIGUSR2)
	s.WaitText("jobs:1: RANDOM_DELAY", `jobs:2: "no-such-program"`, "reloaded jobs")
	s.Signal(syscall.SIGTERM)
	s.wantDeath(syscall.SIGTERM)
}
