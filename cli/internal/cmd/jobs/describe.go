package jobs

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/fatih/color"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/spool"
)

// runTimeLayout is how JSON gives the times of a run, as --json does.
const runTimeLayout = "2006-01-02T15:04:05.000000000Z07:00"

// zoneOf returns the job's zone, or UTC if that is no longer known.
func zoneOf(r *spool.Record) *time.Location {
	zone, _ := r.Location()
	return cmp.Or(zone, time.UTC)
}

// describeSchedule returns a job's schedule in a few words.
func describeSchedule(r *spool.Record, d *job.Definition) string {
	if r.Batch != nil {
		return "batch"
	}
	return d.ScheduleInWords()
}

// commandLine returns a command as it would be typed at a shell.
func commandLine(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return flags.Quote(words...)
}

// hasStatus reports whether the job ended with a status of its own.
func hasStatus(r *spool.Record) bool {
	return r.State == spool.Done || r.State == spool.Failed || r.State == spool.Missed
}

// isFailing reports whether the job goes on, and its latest run failed.
func isFailing(r *spool.Record) bool { return !r.Finished() && r.Progress.Failures > 0 }

func stateColor(state spool.State) color.Attribute {
	switch state {
	case spool.Running:
		return color.FgGreen
	case spool.Paused, spool.Missed:
		return color.FgYellow
	case spool.Failed, spool.Lost:
		return color.FgRed
	case spool.Cancelled:
		return color.Faint
	}
	return 0
}

// describeLastRun returns the status and the age of the latest run to have ended,
// in full and for a narrow column. Capitals make a failing job stand out.
func describeLastRun(r *spool.Record, now time.Time) (full, brief string) {
	last, ok := r.LastRun()
	if !ok {
		return "-", "-"
	}
	age := ""
	if !last.Started.IsZero() {
		age = ", " + oneUnit(now.Sub(last.Started)) + " ago"
	}
	switch failures := r.Progress.Failures; {
	case isFailing(r) && failures > 1:
		return fmt.Sprintf("FAILING (exit %d), %d in a row%s", last.Exit, failures, age),
			fmt.Sprintf("FAIL(%d) x%d%s", last.Exit, failures, age)
	case isFailing(r):
		return fmt.Sprintf("FAILING (exit %d)%s", last.Exit, age), fmt.Sprintf("FAIL(%d)%s", last.Exit, age)
	case last.Exit == 0:
		full = "ok" + age
	default:
		full = "exit " + strconv.Itoa(last.Exit) + age
	}
	return full, full
}

// oneUnit writes d in the largest unit that it has at least two of, rounded down.
func oneUnit(d time.Duration) string {
	for _, unit := range []struct {
		length time.Duration
		symbol string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d >= 2*unit.length {
			return strconv.Itoa(int(d/unit.length)) + unit.symbol
		}
	}
	return strconv.Itoa(int(max(d, 0)/time.Second)) + "s"
}
