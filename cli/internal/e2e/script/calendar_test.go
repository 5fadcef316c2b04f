package script_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

// rows returns the rows of one of package when's tables.
func rows(t *testing.T, name string) (rows [][]string) {
	t.Helper()
	table, err := os.ReadFile("../../when/testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		}
	}
	if len(rows) == 0 {
		t.Fatalf("%s is empty", name)
	}
	return rows
}

// wantDue checks the times of a dry run, or with "error" that it is refused.
func wantDue(t *testing.T, want string, args ...string) {
	t.Helper()
	cmd := exec.Command(testbed.Binary(), append([]string{"--dry-run"}, args...)...)
	cmd.Env = testbed.Env("PATH=" + t.TempDir()) // so that no word names a program
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	var times []string
	for line := range strings.Lines(string(stdout)) {
		due, _, _ := strings.Cut(line, "\t")
		times = append(times, due)
	}
	if err != nil && cmd.ProcessState.ExitCode() == 125 && refusal.MatchString(stderr.String()) {
		times = append(times, "error")
	} else if err != nil || stderr.Len() > 0 {
		t.Errorf("%q: %v: %s", args, err, &stderr)
	}
	if got := strings.Join(times, " "); got != want {
		t.Errorf("%q: got %s, want %s", args, got, want)
	}
}

func TestTimes(t *testing.T) {
	t.Parallel()
	for _, row := range rows(t, "times.tsv") {
		if row[0] == "spec" {
			wantDue(t, row[2], "--tz", "America/New_York", "--now", "2027-03-10T10:20:00-05:00", "--at", row[1])
		}
	}
}

func TestCronExpressions(t *testing.T) {
	t.Parallel()
	for _, row := range rows(t, "cron.tsv") {
		wantDue(t, row[3], "--count", "3", "--tz", row[1], "--now", row[2], "--cron", row[0])
	}
}

func TestCalendars(t *testing.T) {
	t.Parallel()
	for _, row := range rows(t, "calendars.tsv") {
		options := []string{"--count", "3", "--tz", row[1], "--now", row[2]}
		firstWords := strings.Fields(row[0])
		if strings.Contains(row[0], "*") {
			firstWords = row[:1]
		}
		wantDue(t, row[3], slices.Concat(options, []string{"--cron", row[0]})...)
		wantDue(t, row[3], slices.Concat(options, firstWords, []string{"./backup", "now"})...)
	}
}
