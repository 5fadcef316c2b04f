package detach_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/testbed"
)

const printLimits = `'echo $(nice) $(ulimit -Sn) $(ulimit -St) $(ulimit -Sf)'`

func TestJobHasItsSubmittersLimits(t *testing.T) {
	u := newUser(t)
	u.shell("ulimit -Sn 100; ulimit -St 1000; ulimit -Sf 5000; every --after 1h --detach true")
	for _, prefix := range []string{"", "ulimit -Sn 77; ulimit -St 500; nice -n 3 "} {
		r := u.shell(prefix + "every --detach " + printLimits)
		matches(t, "what the submitter is told", r.stderr, `^every: job \d+ runs .*\n$`)
		equal(t, "the limits after "+prefix, u.output(strings.TrimSpace(r.stdout)), u.shell(prefix+"sh -c "+printLimits).stdout)
	}
}

func TestSubmitterIsWarnedOfTheNearestLimits(t *testing.T) {
	u := newUser(t)
	u.shell("ulimit -n 100; nice -n 5 every --after 1h --detach true")
	r := u.shell("ulimit -Sn 200; every --detach 'echo $(nice) $(ulimit -Sn)'")
	matches(t, "the warning", r.stderr, `a limit of 100 on open files \(yours is 200\)`)
	nice := strings.TrimSpace(u.shell("nice").stdout)
	if warned := regexp.MustCompile(`niceness (\d+)`).FindStringSubmatch(r.stderr); warned != nil { // only root may be less nice
		nice = warned[1]
	}
	equal(t, "the limits", u.output(strings.TrimSpace(r.stdout)), nice+" 100\n")
}

// limitKeeperFiles lets the keeper write no further into any file than size, which
// fails as a full disk does, and needs no privilege. It returns how to undo that.
func (u *user) limitKeeperFiles(size uint64) (undo func()) {
	u.t.Helper()
	pid := u.keeper()
	var before unix.Rlimit
	u.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	u.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: before.Max}, nil))
	return func() { u.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil)) }
}

func TestCancelWorksWhenNothingCanBeWritten(t *testing.T) {
	u := newUser(t)
	running, waiting := u.detach("1h", held), u.detach("--after", "1h", "true")
	u.awaitFile("began")
	u.limitKeeperFiles(0)
	equal(t, "cancel", u.shell("ulimit -f 0; every cancel "+running+" "+waiting), result{})
	u.awaitNoKeeper()
	u.awaitState(running, "cancelled", 1)
	u.awaitState(waiting, "cancelled", 0)
	equal(t, "clean", u.shell("ulimit -f 0; every clean"), result{})
	equal(t, "the next id", u.detach("--after", "1h", "true"), "3")
}

func TestRunsWaitWhileTheHistoryCannotGrow(t *testing.T) {
	u := newUser(t)
	u.detach("--after", "1h", "true")
	const rowSize, fitting = 128, 8
	undo := u.limitKeeperFiles(fitting*rowSize + rowSize/2)
	id := u.detach("0", "-c", "12", "echo $EVERY_RUN")
	testbed.Eventually(t, "the history to fill", func() bool { return u.jobs()[id].Runs == fitting })
	u.ok("wait", u.detach("--after", "300ms", "true"))
	equal(t, "the rows meanwhile", strings.Count(u.ok("history", id, "--json"), `"done"`), fitting)
	equal(t, "the runs meanwhile", u.jobs()[id].Runs, fitting)
	undo()
	equal(t, "the log", fmt.Sprint(strings.Fields(u.output(id))), "[1 2 3 4 5 6 7 8 9 10 11 12]")
	equal(t, "the rows", strings.Count(u.ok("history", id, "--json"), `"done"`), 12)
}
