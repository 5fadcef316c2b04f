package detach_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
	"github.com/every/every/cli/internal/testbed/released"
)

// besideBusyOldKeeper returns a user whose job 1 has a run of [held] in progress
// under a keeper of the first release, and the same user calling that release.
func besideBusyOldKeeper(t *testing.T, schedule ...string) (u, old *user) {
	binary := released.Binary(t)
	u = newUser(t)
	old = u.calling(binary)
	old.detach(append(schedule, held)...)
	u.awaitFile("began")
	keeper := u.keeper()
	t.Cleanup(func() { // or else the new keeper would come after the test has ended
		u.write("go", "")
		u.awaitHandOver(keeper)
	})
	return u, old
}

func (u *user) awaitHandOver(old int) {
	u.t.Helper()
	testbed.Eventually(u.t, "the old keeper to leave", func() bool { return u.keeper() != old })
	u.want(0, ``, "wait", u.detach("--after", "0", "--summary", "true"))
}

func TestPlainJobRunsUnderABusyOldKeeper(t *testing.T) {
	u, old := besideBusyOldKeeper(t, "--after", "0")
	keeper := u.keeper()
	id := u.detach("--after", "0", "echo", "plain")
	equal(t, "the log", u.output(id), "plain\n")
	equal(t, "the log, to the old release", old.output(id), "plain\n")
	equal(t, "its history", u.ok("history", id, "--json"), "")

	replaced := u.detach("--after", "1h", "--name", "one", "true")
	matches(t, "a replacement", u.run("--detach", "--after", "0", "--name", "one", "--replace", "true").stdout, `^4\n$`)
	u.ok("wait", "4")
	u.want(125, "cancelled", "wait", replaced)
	equal(t, "the keeper", u.keeper(), keeper)
}

func TestNewFeaturesWaitForTheHandOver(t *testing.T) {
	u, old := besideBusyOldKeeper(t, "0")
	const waits = "waits for the hand-over"
	hooked := strings.TrimSpace(u.want(0, waits, "--detach", "--after", "0", "--on-success", "echo hook", "true"))
	old.want(0, "newer than this every's", "list")
	u.want(0, waits, "pause", "1")
	idle := u.detach("--after", "1h", "echo", "asked")
	asked := u.start("run", idle)
	equal(t, "the runs before the hand-over", u.jobs()[hooked].Runs, 0)

	u.write("go", "")
	equal(t, "the log", u.output(hooked), "hook\n")
	equal(t, "the run that was asked for", asked().stdout, "asked\n")
	u.awaitState("1", "paused", 1)
	equal(t, "how its run under the old keeper ended", strings.Contains(u.ok("list", "--json", "1"), `"last_exit":0`), true)
}

func TestPauseHoldsUnderAnOldKeeper(t *testing.T) {
	u, _ := besideBusyOldKeeper(t, "--after", "0")
	id := u.detach("--after", "2s", "echo", "resumed")
	u.ok("pause", id)
	u.ok("wait", u.detach("--after", "2s", "true"))
	u.awaitState(id, "paused", 0)
	u.ok("resume", id)
	equal(t, "the log", u.output(id), "resumed\n")
}

func TestIdleOldKeeperHandsOverAtOnce(t *testing.T) {
	binary := released.Binary(t)
	u := newUser(t)
	waiting := u.calling(binary).detach("--after", "1h", "echo", "old")
	equal(t, "the log", u.output(u.detach("--after", "0", "echo $EVERY_ID")), "2\n")
	equal(t, "a run of the old job", u.want(0, ``, "run", waiting), "old\n")
}

func TestOldKeeperDoublesNoRunOfANewOne(t *testing.T) {
	binary := released.Binary(t)
	u := newUser(t)
	old := u.calling(binary)
	id := u.detach("0", "-c", "6", "echo $EVERY_RUN >>runs; [ $EVERY_RUN != 4 ] || { "+held+"; }")
	u.crashInRun()
	old.ok("wait", id)
	equal(t, "the runs", u.read("runs"), "1\n2\n3\n4\n5\n6\n")
	matches(t, "the history", u.ok("history", id, "--json"), `^(.*"done".*\n){3}.*"lost".*\n$`)
}

func TestOldClientUsesANewKeeper(t *testing.T) {
	binary := released.Binary(t)
	u := newUser(t)
	old := u.calling(binary)
	running := u.detach("1h", held)
	u.awaitFile("began")
	keeper := u.keeper()
	id := old.detach("0", "-c", "2", "echo $EVERY_RUN")
	equal(t, "the log", old.output(id), "1\n2\n")
	equal(t, "its second run", u.ok("logs", id, "--last"), "2\n")
	equal(t, "the keeper", u.keeper(), keeper)
	old.ok("cancel", running)
	pid, _ := strconv.Atoi(strings.TrimSpace(u.read("began")))
	equal(t, "signalling the run", syscall.Kill(pid, 0), error(syscall.ESRCH))
}

func TestNoWarningBetweenTwoKeepers(t *testing.T) {
	u := newUser(t)
	u.detach("--after", "1h", "true")
	u.endKeeper(syscall.SIGTERM)
	u.want(0, "no keeper is running", "list")

	successor, err := os.Create(u.inState("successor.lock"))
	u.must(err)
	defer successor.Close()
	u.must(syscall.FcntlFlock(successor.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}))
	u.ok("list")
}
