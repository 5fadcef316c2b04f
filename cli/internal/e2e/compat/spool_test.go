package compat_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
	"github.com/every/every/cli/internal/testbed/released"
)

// listedJobs returns the fields of each object that list --json prints.
func (a *account) listedJobs(binary string) []map[string]json.RawMessage {
	a.t.Helper()
	var jobs []map[string]json.RawMessage
	for line := range strings.Lines(a.output(binary, "every list --json")) {
		var job map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &job); err != nil {
			a.t.Fatalf("%q: %v", line, err)
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// waitForRuns waits until a job has started that many runs, and is in that state.
func (a *account) waitForRuns(binary string, id, runs int, state string) {
	a.t.Helper()
	testbed.Eventually(a.t, fmt.Sprintf("job %d to be %s after %d runs", id, state, runs), func() bool {
		job := a.listedJobs(binary)[id-1]
		return string(job["runs"]) == fmt.Sprint(runs) && string(job["state"]) == `"`+state+`"`
	})
}

func TestAReleasedSpoolOpensWhole(t *testing.T) {
	t.Parallel()
	old := released.Binary(t)
	a := newAccount(t)
	ended := []string{
		`every --detach --after 0 echo done`,
		`every --detach --after 0 'echo out; echo err >&2; exit 3'`,
		`every --detach 0 -c3 --json --name 'in JSON' --on-change 'echo changed' 'echo $EVERY_RUN'`,
		`every --detach 0 -c2 --timestamps --tz Asia/Kolkata echo stamped`,
		`every --detach --after 0 --name "$(printf 'caf\351')" printf '%s\0' "$(printf '\377')"`,
		`every --detach --after 0 -t 20ms sleep 600`,
		`every --detach --after 2h --for 1h echo never`,
		`id=$(every --detach --after 1h echo cancelled) && every cancel $id`,
		`echo 'echo script' | every at now`,
	}
	waiting := []string{
		`every --detach --cron '0 9 29 2 *' --tz Europe/Berlin --missed skip echo leap`,
		`every --detach --after 1h -n 1h --backoff 1d --until-success --shell 'sh -e' echo a '|' cat`,
		`every --detach --after 1h 1h --until-stable 2 --ignore a --ignore b --changes --max-output 1k --for 9d date`,
		`every --detach --after 1h 1h --overlap 3 --until-match 'a+' --pty --grace 1s --on-failure false -q date`,
		`umask 027; echo 'echo "$GREETING"' | GREETING="it's me" every at -q c now + 2 days`,
		`every at now + 1 day -- printf '%s\n' 'two words'`,
	}
	for i, line := range ended {
		a.output(old, line)
		a.run(old, fmt.Sprint("every wait ", i+1))
	}
	for _, line := range waiting {
		a.output(old, line)
	}
	a.stopKeeper()

	wantJobs := a.listedJobs(old)
	queries := []string{"every at -l", "every at -l -q c", "every at -c 14 15"}
	for i := range wantJobs {
		queries = append(queries, fmt.Sprint("every logs ", i+1))
	}
	for i := range ended {
		queries = append(queries, fmt.Sprint("every wait ", i+1))
	}
	want := map[string]result{}
	for _, query := range queries {
		want[query] = a.run(old, query)
	}

	compare := func(when string) {
		jobs := a.listedJobs(testbed.Binary())
		if len(jobs) != len(ended)+len(waiting) {
			t.Fatalf("%s: %d jobs are listed, want %d", when, len(jobs), len(ended)+len(waiting))
		}
		for i, job := range wantJobs {
			for field, value := range job {
				if string(jobs[i][field]) != string(value) {
					t.Errorf("%s: job %d has %s %s, want %s", when, i+1, field, jobs[i][field], value)
				}
			}
		}
		for _, query := range queries {
			if got := a.run(testbed.Binary(), query); got.status != want[query].status || got.stdout != want[query].stdout {
				t.Errorf("%s: %s\n     now: %#v\nreleased: %#v", when, query, got, want[query])
			}
		}
	}
	compare("with no keeper")
	a.output(testbed.Binary(), "every resume")
	compare("under today's keeper")

	if id := a.output(testbed.Binary(), "every --detach --after 1h true"); id != fmt.Sprintln(len(wantJobs)+1) {
		t.Errorf("the next id is %q, after %d jobs", id, len(wantJobs))
	}
}

// holdRun2 is the start of a line whose second run lasts until the keeper is stopped.
const holdRun2 = `[ $EVERY_RUN != 2 ] || { : >held; exec sleep 600; }; `

func TestAReleasedJobGoesOnUnderTodaysKeeper(t *testing.T) {
	old := released.Binary(t)
	for name, test := range map[string]struct {
		line   string
		log    string
		status int
	}{
		"count":       {`every --detach 10ms -c4 "$HOLD"'echo $EVERY_RUN; exit $EVERY_RUN'`, "1\n3\n4\n", 4},
		"environment": {`umask 027; mkdir sub; cd sub; A='b c' every --detach -n 0 -c3 'cd ..;'"$HOLD"'echo $A ${OLDPWD##*/} $(umask)'`, "b c sub 0027\nb c sub 0027\n", 0},
		"calendar":    {`every --detach --cron '* * * * * *' -c3 "$HOLD"'echo $EVERY_RUN'`, "1\n3\n", 0},
		"first output": {`every --detach 0 --until-change --ignore 'run \d' "$HOLD"'echo run $EVERY_RUN: $((EVERY_RUN / 4))'`,
			"run 1: 0\nrun 3: 0\nrun 4: 1\n", 0},
		"hook": {`every --detach 0 -c3 -q --shell 'sh -e' --on-failure '[ $EVERY_RUN = 2 ] || echo $EVERY_EXIT' "$HOLD"'(exit 7); true'`, "7\n7\n", 7},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newAccount(t)
			a.output(old, "HOLD='"+holdRun2+"'; "+test.line)
			testbed.Eventually(t, "the second run", func() bool {
				_, err := os.Stat(filepath.Join(a.dir, "held"))
				return err == nil
			})
			a.stopKeeper()

			a.output(testbed.Binary(), "every resume")
			if got := a.run(testbed.Binary(), "every wait 1"); got.status != test.status {
				t.Errorf("every wait: %+v, want status %d", got, test.status)
			}
			if log := a.output(testbed.Binary(), "every logs 1"); log != test.log {
				t.Errorf("the log is %q, want %q", log, test.log)
			}
		})
	}
}

func TestARunThatAReleasedKeeperLostIsNotRepeated(t *testing.T) {
	t.Parallel()
	old := released.Binary(t)
	a := newAccount(t)
	a.output(old, `every --detach --after 0 'echo once; while [ -e crontab ]; do sleep 0.05; done'`)
	testbed.Eventually(t, "the run", func() bool { return a.output(old, "every logs 1") != "" })
	testbed.StopKeeper(t, a.state, syscall.SIGKILL)

	a.output(testbed.Binary(), "every resume")
	a.waitForRuns(testbed.Binary(), 1, 1, "lost")
	if log := a.output(testbed.Binary(), "every logs 1"); log != "once\n" {
		t.Errorf("the log is %q", log)
	}
}
