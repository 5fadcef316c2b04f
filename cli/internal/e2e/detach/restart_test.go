package detach_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

// crashInRun kills the keeper once a run of [held] has begun, and lets runs end.
func (u *user) crashInRun() {
	u.t.Helper()
	u.awaitFile("began")
	u.endKeeper(syscall.SIGKILL)
	u.write("go", "")
}

func TestChangesAreLoggedAfterALostFirstRun(t *testing.T) {
	u := newUser(t)
	id := u.detach("100ms", "-c", "3", "--changes", held+"; echo same")
	u.crashInRun()
	equal(t, "the log", u.output(id), "same\n")
}

func TestStatusSurvivesARestart(t *testing.T) {
	for name, c := range map[string]struct {
		options  []string
		firstRun string
		status   int
	}{
		"cut output":    {[]string{"--changes", "--max-output", "1k"}, "head -c 5000 /dev/zero", 125},
		"first failure": {[]string{"--fail-if-any"}, "exit 7", 7},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			id := u.detach(append(c.options, "0", "-c", "3", "if [ $EVERY_RUN = 1 ]; then "+c.firstRun+"; else "+held+"; fi")...)
			u.crashInRun()
			u.want(c.status, ``, "wait", id)
		})
	}
}

func TestCrashInAHookKeepsTheEndOfTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		options, command string
		status           int
		says             string
	}{
		"a goal":       {"0 --until-success --on-success", "true", 0, `^$`},
		"a match":      {"0 --until-match up --on-success", "echo up", 0, `^$`},
		"a failure":    {"0 --until-failure --on-failure", "exit 3", 3, `run 1 failed with status 3`},
		"the last run": {"--after 0 --on-failure", "exit 3", 3, `^$`},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			id := u.detach(append(strings.Fields(c.options), held, "echo ran >>ran; "+c.command)...)
			u.crashInRun()
			u.want(c.status, c.says, "wait", id)
			u.ok("wait", u.detach("true"))
			u.want(c.status, c.says, "wait", id)
			equal(t, "the runs", u.read("ran"), "ran\n")
		})
	}
}

func TestLostRunIsNamedUnderOverlap(t *testing.T) {
	u := newUser(t)
	id := u.detach("10ms", "-c", "2", "--overlap", "2", "[ $EVERY_RUN = 2 ] || { "+held+"; }")
	testbed.Eventually(t, "run 2 to end", func() bool { return u.outcomes(id) == "1:running 2:done:0" })
	u.crashInRun()
	u.want(125, "died during run 1,", "wait", id)
}

// stubborn is a run that only KILL ends, if it is the job's first. A later one
// says whether the first is still alive.
const stubborn = `if [ ! -e began ]; then trap '' TERM; ` + held + `; fi; ps -o stat= -p "$(cat began)" | grep -v Z || echo alone`

func TestJobDoesNotRunBesideLeftovers(t *testing.T) {
	u := newUser(t)
	id := u.detach("0", "-c", "2", "--grace", "200ms", stubborn)
	u.awaitFile("began")
	u.endKeeper(syscall.SIGKILL)
	equal(t, "the log", u.output(id), "alone\n")
	equal(t, "the second run's log", u.ok("logs", id, "--run", "2"), "alone\n")
	matches(t, "the history", u.ok("history", id, "--json"), `^.*"state":"lost".*\n.*"state":"done".*\n$`)
}

func TestReplacementDoesNotRunBesideLeftovers(t *testing.T) {
	u := newUser(t)
	u.detach("1h", "--name", "one", "--grace", "200ms", stubborn)
	u.awaitFile("began")
	u.endKeeper(syscall.SIGKILL)
	u.want(0, ``, "--detach", "--name", "one", "--replace", "--after", "0", stubborn)
	equal(t, "the log", u.output("2"), "alone\n")
}

func TestRequestedRunSurvivesACrash(t *testing.T) {
	u := newUser(t)
	id := u.detach("1h", "echo $EVERY_RUN; [ $EVERY_RUN != 1 ] || { "+held+"; }")
	u.awaitFile("began")
	asked := u.start("run", id)
	u.awaitRequest(id)
	u.signalKeeper(syscall.SIGKILL)
	equal(t, "what run printed", asked().stdout, "2\n")
	u.awaitState(id, "pending", 2)
}

func TestTornHistoryKeepsEarlierRows(t *testing.T) {
	u := newUser(t)
	id := u.detach("1h", "echo $EVERY_RUN")
	u.awaitState(id, "pending", 1)
	u.want(0, ``, "run", id)
	u.endKeeper(syscall.SIGKILL)
	path := u.inState("jobs", id, "history")
	info, err := os.Stat(path)
	u.must(err)
	u.must(os.Truncate(path, info.Size()-5))

	equal(t, "the next run", u.want(0, ``, "run", id), "3\n")
	matches(t, "the history", u.ok("history", id, "--json"), `^.*"run":1,.*\n.*"run":3,.*\n$`)
	equal(t, "the first run's log", u.ok("logs", id, "--run", "1"), "1\n")
	equal(t, "the whole log", u.ok("logs", id), "1\n2\n3\n")
}

func TestLaterQueueRunsAProgramWithABlankInItsName(t *testing.T) {
	u := newUser(t)
	u.script("my prog", "echo ran")
	equal(t, "the log", u.output(u.with("PATH="+u.dir+":"+os.Getenv("PATH")).at("", "-q", "b", "now", "--", "my prog")), "ran\n")
}

// Every release must pass this with testdata/v2 as it is.
func TestVersion2Spool(t *testing.T) {
	u := newUser(t)
	u.must(os.CopyFS(u.state, os.DirFS("testdata/v2")))
	u.calling("chmod").ok("-R", "go=", u.state)
	summary := func() string {
		var states []string
		jobs := u.jobs()
		for id := 1; id <= len(jobs); id++ {
			j := jobs[strconv.Itoa(id)]
			states = append(states, j.State+":"+strconv.Itoa(j.Runs))
		}
		return strings.Join(states, " ")
	}
	equal(t, "as stored", summary(), "failed:3 done:2 done:2 paused:1 pending:1 cancelled:1 pending:0 pending:0 pending:0 cancelled:0")
	matches(t, "a history", u.ok("history", "1", "--json"), `^.*"done".*\n.*"failed".*"exit":3.*\n.*"done".*\n$`)
	equal(t, "a failure", u.ok("logs", "1", "--failures"), "run 2\n")
	u.want(3, ``, "wait", "1")
	equal(t, "runs that overlap", u.ok("logs", "2"), "1 begins\n2 begins\n1 ends\n2 ends\n")
	equal(t, "one of them", u.ok("logs", "2", "--run", "2"), "2 begins\n2 ends\n")
	matches(t, "JSON and its notes", u.want(0, "^hook 2\n$", "logs", "3", "--last"), `^\{.*"run":2,.*\}\n$`)
	equal(t, "a lost run", u.ok("logs", "5", "--run", "1"), "run 1\n")

	equal(t, "a paused job", u.want(0, ``, "run", "4"), "run 2\n")
	equal(t, "a job that goes on", u.output("5"), "run 1\nrun 2\n")
	equal(t, "a successor", u.output("7"), "successor\n")
	matches(t, "a file's job", u.ok("show", "8"), `/etc/every/jobs:2`)
	equal(t, "its calendar", *u.jobs()["8"].Next, "2099-01-12T09:00:00+01:00")
	equal(t, "a batch job", u.want(0, ``, "run", "9"), "batch\n")
	equal(t, "at the end", summary(), "failed:3 done:2 done:2 paused:2 done:2 cancelled:1 done:1 pending:0 done:1 cancelled:0")
}
