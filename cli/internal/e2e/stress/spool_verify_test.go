//go:build stress

package stress_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/every/every/cli/internal/testbed"
)

// every runs a command under the spool's limits, and returns its stdout, or its
// stderr if it fails.
func (s *racedSpool) every(args ...string) (output string, status int) {
	ctx, cancel := context.WithTimeout(context.Background(), 4*testbed.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", s.limits + `exec "$0" "$@"`, testbed.Binary()}, args...)...)
	cmd.Dir, cmd.Env = s.dir, testbed.Env("EVERY_STATE_DIR="+s.state)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if ctx.Err() != nil {
		s.t.Errorf("%q hung", args)
	}
	if err != nil {
		return stderr.String(), cmd.ProcessState.ExitCode()
	}
	return string(stdout), 0
}

// must returns the stdout of a command that has to succeed.
func (s *racedSpool) must(args ...string) string {
	output, status := s.every(args...)
	if status != 0 {
		s.t.Errorf("%q: status %d: %s", args, status, output)
		return ""
	}
	return output
}

// A spoolObject is a line of list --json or of history --json.
type spoolObject struct {
	ID, Runs, Run int
	State         string
	Exit          *int
}

func (s *racedSpool) objects(args ...string) (objects []spoolObject) {
	for line := range strings.Lines(s.must(args...)) {
		var object spoolObject
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			s.t.Errorf("%q: %v", line, err)
		}
		objects = append(objects, object)
	}
	return objects
}

func (s *racedSpool) list(names ...string) []spoolObject {
	return s.objects(append([]string{"list", "--json"}, names...)...)
}

// verify compares each job and each run with the trace, and returns a tally.
func (s *racedSpool) verify() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "trace"))
	traces := map[[2]int]string{}
	for line := range strings.Lines(string(text)) {
		var key [2]int
		var what string
		if _, err := fmt.Sscan(line, &key[0], &key[1], &what); err != nil {
			s.t.Errorf("the trace has %q", line)
		}
		traces[key] += what + " "
	}

	jobs, runs := map[string]int{}, map[string]int{}
	for _, job := range s.list() {
		jobs[job.State]++
		s.verifyJob(job)
		rows := s.objects("history", "--json", strconv.Itoa(job.ID))
		if len(rows) != job.Runs {
			s.t.Errorf("job %d has had %d runs, and has %d rows", job.ID, job.Runs, len(rows))
		}
		var logs string
		for _, row := range rows {
			runs[row.State]++
			key := [2]int{job.ID, row.Run}
			logs += s.verifyRun(row, traces[key])
			delete(traces, key)
		}
		sortedLines := func(text string) []string { return slices.Sorted(strings.Lines(text)) }
		if whole := s.must("logs", strconv.Itoa(job.ID)); !slices.Equal(sortedLines(whole), sortedLines(logs)) {
			s.t.Errorf("job %d logged %q, and its runs %q", job.ID, whole, logs)
		}
	}
	if len(traces) > 0 || len(s.told) > 0 {
		s.t.Errorf("these runs have no row: %v; these jobs are not listed: %v", traces, s.told)
	}
	if log, _ := os.ReadFile(filepath.Join(s.state, "keeper.log")); strings.Contains(string(log), "goroutine") {
		s.t.Errorf("a keeper crashed:\n%s", log)
	}
	if runs["done"] == 0 || runs["lost"] == 0 || runs["stopped"] == 0 {
		s.t.Error("the test did not race what it should")
	}
	return fmt.Sprintf("jobs %v; runs %v", jobs, runs)
}

func (s *racedSpool) verifyJob(job spoolObject) {
	p, told := s.told[job.ID]
	delete(s.told, job.ID)
	sound := job.State == "cancelled"
	if p.runs > 0 {
		sound = job.Runs == p.runs && slices.Contains([]string{"done", "failed", "lost"}, job.State)
	}
	if !told || !sound {
		s.t.Errorf("job %+v: its user was told of it: %t, as %+v", job, told, p)
	}
}

// verifyRun returns the run's log.
func (s *racedSpool) verifyRun(row spoolObject, trace string) string {
	log := s.must("logs", strconv.Itoa(row.ID), "--run", strconv.Itoa(row.Run))
	whole := fmt.Sprintf("%d %d first\n%[1]d %[2]d second\n", row.ID, row.Run)
	var sound bool
	switch row.State {
	case "done":
		sound = trace == "start end " && log == whole && *row.Exit == 0 && row.Run%3 != 0
	case "failed":
		sound = trace == "start end " && log == whole && *row.Exit == 3 && row.Run%3 == 0
	case "stopped", "lost":
		// A shell may report the death of its child.
		sound = strings.HasPrefix("start end ", trace) && strings.HasPrefix(whole, strings.ReplaceAll(log, "Terminated\n", ""))
	}
	if !sound {
		s.t.Errorf("run %d of job %d is %s, traced %q and logged %q", row.Run, row.ID, row.State, trace, log)
	}
	return log
}
