package detach_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sync writes the file jobs, stores it, and returns the ids between blanks.
func (u *user) sync(text string, options ...string) string {
	u.t.Helper()
	u.write("jobs", text)
	return strings.Join(strings.Fields(u.want(0, ``, append([]string{"--file", "jobs", "--detach"}, options...)...)), " ")
}

// yearly starts a line of a job file that will not run during a test.
const yearly = "every 365d --after 365d "

func TestFileKeepsItsUnchangedLines(t *testing.T) {
	u := newUser(t)
	const a, b, c = yearly + "--name a 'echo $WHEN'\n", yearly + "--name b true\n", yearly + "--name c true\n"
	u.write("jobs", a+b)
	ids := u.with("WHEN=first").want(0, `(?s)job 1 \(a, jobs:1\) first runs.*jobs: 2 jobs added, 0 unchanged, 0 retired\n$`, "-f", "jobs", "--detach")
	equal(t, "the ids", ids, "1\n2\n")
	equal(t, "the same file, by another path", u.ok("-f", u.dir+"/./jobs", "--detach"), ids)
	u.ok("run", "a")
	u.ok("pause", "a")

	equal(t, "a line added and one gone", u.with("WHEN=later").sync("# a comment\n"+c+a), "3 1")
	equal(t, "the jobs", u.states(), "1:paused 2:cancelled 3:pending")
	equal(t, "the environment, with no prefix", u.ok("run", "a"), "first\n")
	equal(t, "the history", u.outcomes("a"), "1:done:0 2:done:0")
	matches(t, "the source", u.ok("show", "a"), `Source: +/.*/jobs:3\n`)

	u.ok("cancel", "c")
	equal(t, "a cancelled line", u.sync(c+a), "4 1")
	equal(t, "a new default", u.sync(c+a, "--timeout", "1m"), "5 6")
	equal(t, "an empty file", u.sync(""), "")
	equal(t, "whether any job is left", strings.Contains(u.states(), ":p"), false)
}

func TestFileSaysWhenDefaultsReplaceItsJobs(t *testing.T) {
	u := newUser(t)
	sync := func(stderr string, options ...string) string {
		t.Helper()
		return u.want(0, stderr, append([]string{"--file", "jobs", "--detach"}, options...)...)
	}
	u.sync(yearly + "true\n")
	equal(t, "with an option that is no default", sync(`^$`, "--no-prefix"), "1\n")
	sync(`^every: jobs: all its jobs start afresh, .* from none to --quiet --timeout 1m\nhint: .*out of their logs\n$`, "-t", "1m", "-q")

	u.write("jobs", "\n"+yearly+"true\n")
	equal(t, "with the line moved", sync(`^$`, "-q", "-t", "1m"), "2\n")
	u.write("jobs", yearly+"false\n")
	equal(t, "with the line changed", sync(`^$`, "-q", "-t", "1m"), "3\n")
	sync(`from --quiet --timeout 1m to none\n`)
}

func TestFileSaysWhenAPausedJobIsReplaced(t *testing.T) {
	u := newUser(t)
	const lines = yearly + "--name a true\n" + yearly + "--name b false\n"
	u.sync(lines, "-q")
	u.ok("pause", "b")
	u.write("jobs", "X=1\n"+lines)
	u.want(0, `^every: jobs:3: job 4 replaces job 2, which was paused.*\nhint: .*every pause 4\n$`, "-q", "--file", "jobs", "--detach")
	equal(t, "the jobs", u.states(), "1:cancelled 2:cancelled 3:pending 4:pending")

	u.ok("pause", "b")
	u.write("jobs", "X=1\n"+yearly+"--name a true\n")
	u.want(0, `^$`, "-q", "--file", "jobs", "--detach")
}

func TestFileDoesNotRepeatAJobThatEnded(t *testing.T) {
	u := newUser(t)
	const line = "every --after 0 'echo ran >>ran'\n"
	u.ok("wait", u.sync(line))
	equal(t, "again", u.sync(line), "1")
	u.ok("clean")
	u.ok("wait", u.sync(line))
	u.sync("")
	u.ok("wait", u.sync(line))
	equal(t, "the runs", u.read("ran"), "ran\nran\nran\n")
}

func TestFileIsKnownByItsPathAsGiven(t *testing.T) {
	u := newUser(t)
	u.sync(yearly + "--name x true\n")
	u.must(os.Symlink("jobs", filepath.Join(u.dir, "link")))
	equal(t, "through a link", u.want(0, ``, "--file", "link", "--detach"), "2\n")
	u.want(0, "job 1 has the same name, but is from /.*/jobs:1 and is not replaced", "--detach", "--after", "1h", "--name", "x", "--replace", "true")
	equal(t, "after --replace", u.states(), "1:pending 2:pending 3:pending")
}

func TestChangedLineWaitsForItsOldRun(t *testing.T) {
	u := newUser(t)
	u.sync("every 1h --name x '" + held + "; echo old >>order'\n")
	u.awaitFile("began")
	equal(t, "the new id", u.sync("every 1h -c 1 --name x 'echo new >>order'\n"), "2")
	equal(t, "meanwhile", u.states(), "1:running 2:pending")
	u.write("go", "")
	u.ok("wait", "2")
	equal(t, "the order", u.read("order"), "old\nnew\n")
	equal(t, "afterwards", u.states(), "1:cancelled 2:done")
	equal(t, "the old run", u.outcomes("1"), "1:done:0")
}

func TestBadFileChangesNothing(t *testing.T) {
	u := newUser(t)
	const other = yearly + "false\n"
	u.sync(yearly + "true\n")
	for text, want := range map[string]string{
		other + "61 * * * * true\n": "jobs:2: ", other + "@reboot true\n@reboot false\n": "jobs:2: @reboot.*\n.*jobs:3: @reboot", yearly + "--replace true\n": "jobs:1: --replace",
		other + yearly + "--last true\n": "jobs:2: .*--last",
	} {
		u.write("jobs", text)
		equal(t, text, u.want(125, want, "--file", "jobs", "--detach"), "")
	}
	u.write("jobs", other)
	for options, want := range map[string]string{
		"-f jobs -j 2": "-j 2 cannot", "-f -": "stdin", "-f /dev/stdin": "stdin", "-f /dev/null": "not a regular file",
		"-f jobs --stdin replay": "--stdin", "-f missing": "no such file", "-f .": "is a directory",
	} {
		equal(t, options, u.want(125, want, append(strings.Fields(options), "--detach")...), "")
	}
	matches(t, "a dry run", u.ok("-f", "jobs", "--detach", "--dry-run"), "false")
	equal(t, "the jobs", u.states(), "1:pending")
}

func TestFileSettingsReachItsJobs(t *testing.T) {
	u := newUser(t)
	u.with("SECRET=ours", "KEPT=kept").sync("SECRET=hunter2\nPATH=/usr/bin:/bin\n0 0 29 2 * env | grep -E '^(SECRET|KEPT|PATH)=' | sort\n")
	equal(t, "the run", u.ok("run", "1"), "KEPT=kept\nPATH=/usr/bin:/bin\nSECRET=hunter2\n")
	for _, line := range []string{"show 1", "list", "list --json", "history 1", "history 1 --json"} {
		equal(t, "whether it is in "+line, strings.Contains(u.ok(strings.Fields(line)...), "hunter2"), false)
	}
}

func TestRacingSyncsAgree(t *testing.T) {
	u := newUser(t)
	u.write("jobs", yearly+"true\n"+yearly+"true\n")
	var waits []func() result
	for range 6 {
		waits = append(waits, u.start("--file", "jobs", "--detach"))
	}
	for _, wait := range waits {
		equal(t, "the ids", wait().stdout, "1\n2\n")
	}
}

func TestLineOfAnotherUserIsNeverRun(t *testing.T) {
	u := newUser(t)
	u.sync("0 0 29 2 * daemon echo ran >ran\n")
	u.want(126, ``, "run", "1")
	equal(t, "what ran", u.read("ran"), "")
	equal(t, "whether show has a line", strings.Contains(u.ok("show", "1"), "--detach"), false)
	equal(t, "at -c", u.want(1, "daemon", "at", "-c", "1"), "")
}
