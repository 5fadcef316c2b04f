package detach_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/every/every/cli/internal/testbed"
)

func TestKeeperHoldsNothingOfItsStarter(t *testing.T) {
	u := newUser(t)
	r, w, err := os.Pipe()
	u.must(err)
	defer r.Close()
	cmd := u.calling("/bin/sh").command("-c", "trap '' HUP INT; every --after 1h --detach true")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = w, w, make([]*os.File, 300)
	cmd.ExtraFiles[0], cmd.ExtraFiles[200] = w, w
	u.must(cmd.Run())
	w.Close()
	u.must(r.SetDeadline(time.Now().Add(testbed.Patience)))
	_, err = io.ReadAll(r)
	u.must(err)
	u.want(129, ``, "wait", u.detach("--after", "0", "kill -HUP $$"))
	u.want(130, ``, "wait", u.detach("--after", "0", "kill -INT $$"))
}

func TestJobOutlivesTheTerminal(t *testing.T) {
	u := newUser(t)
	cmd := u.calling("/bin/sh").command("-c", `every --after 0 --detach "$0"; sleep 600`, held+"; echo survived")
	cmd.Stdin = nil
	term := testbed.Start(t, cmd, 80, 5)
	term.WaitText("job 1 runs")
	u.awaitFile("began")
	term.HangUp()
	term.Wait()
	u.write("go", "")
	equal(t, "the log", u.output("1"), "survived\n")
}

func TestCrash(t *testing.T) {
	u := newUser(t)
	single := u.detach("--after", "0", held)
	repeating := u.detach("0", "-c", "3", "echo $EVERY_RUN >>runs; [ $EVERY_RUN != 2 ] || { "+held+"; }")
	waiting := u.detach("--after", "1h", "echo", "late")
	skipped := u.detach("--after", "1h", "--missed", "skip", "echo", "late")
	expired := u.detach("1h", "--after", "1h", "--for", "1d", "echo", "late")
	testbed.Eventually(t, "both runs", func() bool { return strings.Count(u.read("began"), "\n") == 2 })
	u.endKeeper(syscall.SIGKILL)
	u.write("go", "")

	matches(t, "the states", u.want(0, `4 waiting jobs(?s:.*)every resume`, "list"), `(?s)lost.*(pending.*){4}`)
	equal(t, "the keeper after list", u.keeper(), 0)
	for _, id := range []string{waiting, skipped, expired} {
		u.makeOverdue(id)
	}
	u.editRecord(expired, `"deadline":"\d{4}`, `"deadline":"2021`)
	u.ok("resume")
	equal(t, "the state after resume", u.jobs()[single].State, "lost")
	u.awaitNoKeeper()

	u.want(125, "job 1 was lost: its keeper died during run 1", "wait", single)
	u.ok("wait", repeating)
	equal(t, "the runs", u.read("runs"), "1\n2\n3\n")
	equal(t, "the starts that were cut short", strings.Count(u.read("began"), "\n"), 2)
	equal(t, "the overdue job", u.output(waiting), "late\n")
	u.want(124, "was missed", "wait", skipped)
	u.want(124, "time ran out", "wait", expired)
}

func TestSignalStopsRunsAndLeavesTheRest(t *testing.T) {
	u := newUser(t)
	single, repeating, waiting := u.detach("--after", "0", held), u.detach("1h", held), u.detach("--after", "1h", "true")
	testbed.Eventually(t, "both runs", func() bool { return strings.Count(u.read("began"), "\n") == 2 })
	next := *u.jobs()[repeating].Next
	u.endKeeper(syscall.SIGTERM)
	u.want(143, "the keeper got a signal", "wait", single)
	u.awaitState(repeating, "pending", 1)
	u.awaitState(waiting, "pending", 0)
	equal(t, "the next run", *u.jobs()[repeating].Next, next)
	u.ok("cancel", repeating, waiting)
	equal(t, "the keeper after cancel", u.keeper(), 0)
}

func TestWaitNoticesADeadKeeper(t *testing.T) {
	u := newUser(t)
	id := u.detach("0", "-c", "2", "echo $EVERY_RUN; [ $EVERY_RUN = 2 ] || { "+held+"; }")
	waiter, follower := u.start("wait", id), u.start("logs", "-f", id)
	testbed.Eventually(t, "both to wait", func() bool {
		bells, _ := filepath.Glob(u.inState("jobs", id, "bell.*"))
		return len(bells) == 2 && u.ok("logs", id) == "1\n"
	})
	u.signalKeeper(syscall.SIGKILL)
	equal(t, "wait", waiter(), result{})
	equal(t, "logs -f", follower(), result{stdout: "1\n2\n"})
}

func TestSubmissionWhileTheKeeperIsLeaving(t *testing.T) {
	u := newUser(t)
	u.detach("--after", "0", "--grace", "1h", "trap 'echo >stopping' TERM; "+held)
	u.awaitFile("began")
	u.signalKeeper(syscall.SIGTERM)
	u.awaitFile("stopping")
	u.detach("--after", "0", "echo >ran")
	u.write("go", "")
	u.awaitFile("ran")
}

func TestSubmissionsRaceTheKeepersExit(t *testing.T) {
	u := newUser(t)
	for i := range 40 {
		name := fmt.Sprint("ran", i)
		u.detach("--after", "0", "echo >"+name)
		u.awaitFile(name)
	}
}

func TestKeeperHandsOverToANewerFormat(t *testing.T) {
	u := newUser(t)
	running, waiting := u.detach("--after", "0", held), u.detach("--after", "1h", "true")
	u.awaitFile("began")
	u.must(os.WriteFile(u.inState("keeper.fifo"), []byte("99 0\n"), 0))
	equal(t, "a job meanwhile", u.output(u.detach("--after", "0", "echo", "still")), "still\n")
	u.write("go", "")
	u.awaitNoKeeper()
	u.awaitState(running, "done", 1)
	u.awaitState(waiting, "pending", 0)
}

func TestReplacingTheBinary(t *testing.T) {
	u := newUser(t)
	const install = `cp "$(command -v every)" new && mv new mine`
	u.shell(install)
	mine := u.calling(filepath.Join(u.dir, "mine"))
	id := mine.detach("0", "-c", "2", held)
	u.awaitFile("began")
	keeper := u.keeper()
	u.shell(install)
	equal(t, "a new job", mine.output(mine.detach("--after", "0", "echo", "new")), "new\n")
	equal(t, "the keeper", u.keeper(), keeper)
	u.write("go", "")
	mine.ok("wait", id)
}

func TestFullDiskRefusesTheJob(t *testing.T) {
	u := newUser(t)
	r := u.shell("ulimit -f 0; every --after 0 --detach true")
	equal(t, "the status and id", fmt.Sprint(r.status, r.stdout), "125")
	matches(t, "the error", r.stderr, "^every: cannot store the job")
	equal(t, "the jobs", len(u.jobs()), 0)
	u.ok("wait", u.detach("--after", "0", "true"))
}

func TestRunIsPutOffUntilItsStartIsRecorded(t *testing.T) {
	u := newUser(t)
	id := u.detach("--after", "1h", "echo", "once")
	u.endKeeper(syscall.SIGTERM)
	u.makeOverdue(id)
	obstacle := u.inState("jobs", id, "history")
	u.must(os.Mkdir(obstacle, 0o700))
	u.ok("resume")
	u.ok("wait", u.detach("--after", "200ms", "true"))
	equal(t, "the log while nothing can be written", u.ok("logs", id), "")
	u.must(os.Remove(obstacle))
	equal(t, "the log", u.output(id), "once\n")
}

func TestUnreadableRecordsAreLeftAlone(t *testing.T) {
	u := newUser(t)
	for range 5 {
		u.detach("--after", "1h", "echo $EVERY_RUN >>runs")
	}
	u.endKeeper(syscall.SIGTERM)
	for id := range u.jobs() {
		u.makeOverdue(id)
	}
	u.editRecord("1", `"state".*`, "")
	u.editRecord("2", `"version":1(.*)"state":"pending"`, `"version":99$1"state":{}`)
	u.editRecord("3", `(?s).*`, "null")
	u.must(os.WriteFile(u.inState("jobs", "4", "environ"), nil, 0o600))
	u.must(os.WriteFile(u.inState("last-id"), []byte("junk"), 0o600))
	const snapshot = `cat "$EVERY_STATE_DIR"/jobs/[123]/*`
	before := u.shell(snapshot)

	const warnings = `(?s)job 1 is left alone: its job.json is damaged.*job 2 is left alone: its format, version 99.*job 3 is left`
	u.want(0, warnings, "resume")
	u.awaitNoKeeper()
	equal(t, "the runs", u.read("runs"), "1\n")
	u.want(125, "checksum", "wait", "4")
	u.want(125, "damaged", "wait", "1")
	u.want(125, "newer", "cancel", "2")
	u.want(0, warnings, "clean")
	u.want(0, warnings, "list")
	equal(t, "the files", u.shell(snapshot), before)
	equal(t, "the next id", u.detach("--after", "1h", "true"), "6")
}

// Every release must pass this with testdata/v1 as it is.
func TestVersion1Spool(t *testing.T) {
	u := newUser(t)
	u.must(os.CopyFS(u.state, os.DirFS("testdata/v1")))
	u.calling("chmod").ok("-R", "go=", u.state)
	summary := func() (states string) {
		jobs := u.jobs()
		for id := 1; id <= len(jobs); id++ {
			j := jobs[fmt.Sprint(id)]
			states += fmt.Sprintf("%s:%d ", j.State, j.Runs)
		}
		return states
	}
	equal(t, "as stored", summary(), "done:1 failed:1 cancelled:0 lost:1 pending:1 pending:0 pending:0 pending:0 pending:0 pending:1 pending:1 ")
	equal(t, "a finished job", u.output("1"), "finished\n")
	u.want(3, `^$`, "wait", "2")
	equal(t, "a repeating job", u.output("5"), "run 1\nrun 2\nrun 3\n")
	equal(t, "bytes in words", u.output("6"), "na\xefve two words\n")
	equal(t, "a script", u.output("7"), "caf\xe9\n0022\n/\n")
	u.want(124, "missed", "wait", "8")
	equal(t, "a calendar", *u.jobs()["9"].Next, "2099-01-01T09:00:00+01:00")
	u.ok("wait", "10")
	u.ok("wait", "11")
	equal(t, "at the end", summary(), "done:1 failed:1 cancelled:0 lost:1 done:3 done:1 done:1 missed:0 pending:0 done:3 done:1 ")
	equal(t, "the next id", u.detach("--after", "1h", "true"), "12")
}
