package jobs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
)

// Widths in the table of jobs, in columns.
const (
	widestName     = 32
	widestSchedule = 60
	widestCommand  = 1000
	// Other columns are shortened or left out to give the command this much.
	wantedCommand = 20
	// Where there is not that much, the schedule has the first claim to this much.
	wantedSchedule = 18
	// No text is cut to less than this.
	narrowestText = 8
)

// jobTable returns the table of every list, fitted to a terminal of the given
// width unless that is 0.
func jobTable(jobs []listedJob, now time.Time, width int) table {
	var (
		id            = newColumn("ID", len(jobs))
		name          = newColumn("NAME", len(jobs))
		briefName     = newColumn("NAME", len(jobs))
		state         = newColumn("STATE", len(jobs))
		schedule      = newColumn("SCHEDULE", len(jobs))
		briefSchedule = newColumn("SCHEDULE", len(jobs))
		next          = newColumn("NEXT", len(jobs))
		briefNext     = newColumn("NEXT", len(jobs))
		runs          = newColumn("RUNS", len(jobs))
		status        = newColumn("EXIT", len(jobs))
		last          = newColumn("LAST RUN", len(jobs))
		briefLast     = newColumn("LAST RUN", len(jobs))
		command       = newColumn("COMMAND", len(jobs))
	)
	shared := sharedNames(jobs)
	for _, j := range jobs {
		var alarm color.Attribute
		if isFailing(j.Record) {
			alarm = color.FgRed
		}
		id.add(strconv.Itoa(j.ID), 0)
		full, brief := describeName(j.Record, shared[j.Name])
		name.add(full, alarm)
		briefName.add(brief, alarm)
		state.add(string(j.State), stateColor(j.State))
		schedule.add(clip(j.schedule, widestSchedule), 0)
		briefSchedule.add(clip(strings.TrimPrefix(j.schedule, "every "), widestSchedule), 0)
		full, brief = describeNextRun(j.Record, now)
		next.add(full, 0)
		briefNext.add(brief, 0)
		runs.add(strconv.Itoa(j.Progress.Runs), 0)
		status.add(listedStatus(j.Record), 0)
		full, brief = describeLastRun(j.Record, now)
		last.add(full, alarm)
		briefLast.add(brief, alarm)
		command.add(clip(commandLine(j.command), widestCommand), 0)
	}

	layouts := []table{
		{id, name, state, schedule, next, runs, status, last, command},
		{id, name, state, schedule, briefNext, runs, status, last, command},
		{id, name, state, schedule, briefNext, runs, last, command},
		{id, name, state, schedule, briefNext, runs, briefLast, command},
		{id, name, state, schedule, briefNext, briefLast, command},
	}
	if width == 0 {
		return layouts[0]
	}
	spare := max(command.width-wantedCommand, 0)
	for _, layout := range layouts {
		if layout.width()-spare <= width {
			shrink(layout, width, wantedCommand, command)
			return layout
		}
	}

	narrowLayouts := []table{
		{id, briefName, state, briefSchedule, briefNext, briefLast, command},
		{id, briefName, state, briefNext, briefLast, command},
		{id, briefName, state, briefNext, briefLast},
		{id, briefName, state, briefLast},
	}
	var narrow table
	for _, narrow = range narrowLayouts {
		if leastWidth(narrow, command, briefSchedule, briefName) <= width {
			break
		}
	}
	shrink(narrow, width, wantedSchedule, command, briefSchedule, briefName)
	shrink(narrow, width, narrowestText, command)
	shrink(narrow, width, narrowestText, briefSchedule, briefName)
	return narrow
}

// leastWidth returns the width of t if the given columns were cut as far as they may be.
func leastWidth(t table, texts ...*column) int {
	least := t.width()
	for _, c := range t {
		if slices.Contains(texts, c) {
			least -= max(c.width-narrowestText, 0)
		}
	}
	return least
}

// shrink narrows the given columns of t, the widest first, until t fits or none
// of them is wider than least.
func shrink(t table, width, least int, columns ...*column) {
	for t.width() > width {
		widest := slices.MaxFunc(columns, func(a, b *column) int { return a.width - b.width })
		if widest.width <= least {
			return
		}
		widest.width--
	}
}

// sharedNames returns the names that several jobs have. A cancelled job does not
// count, since each change to a line of a file leaves one.
func sharedNames(jobs []listedJob) map[spool.Text]bool {
	shared := map[spool.Text]bool{}
	for _, j := range jobs {
		if j.State != spool.Cancelled {
			_, seen := shared[j.Name]
			shared[j.Name] = seen
		}
	}
	return shared
}

// describeName returns a job's name, in full and for a narrow column. It adds the
// line of its file to a name that does not tell the job apart.
func describeName(r *spool.Record, shared bool) (full, brief string) {
	if !shared || r.Source == nil {
		name := clip(string(r.Name), widestName)
		return name, name
	}
	full = fmt.Sprintf("%s (%s:%d)", r.Name, filepath.Base(string(r.Source.File)), r.Source.Line)
	brief = fmt.Sprintf("%s (:%d)", r.Name, r.Source.Line)
	return clip(full, widestName), clip(brief, widestName)
}

func listedStatus(r *spool.Record) string {
	if !hasStatus(r) {
		return "-"
	}
	return strconv.Itoa(r.Exit)
}

// describeNextRun returns when the next run is due, in full and for a narrow
// column. A time today is given without its date.
func describeNextRun(r *spool.Record, now time.Time) (full, brief string) {
	if r.Due.IsZero() {
		return "-", "-"
	}
	due := r.Due.In(now.Location())
	today := due.Year() == now.Year() && due.YearDay() == now.YearDay()
	full = due.Format("2006-01-02 15:04")
	if today {
		full = due.Format(time.TimeOnly)
	}
	switch left := due.Sub(now).Round(time.Second); {
	case left <= 0 && isHeldBack(r):
		return "waiting", "waiting"
	case left < 0:
		return full + ", overdue", "overdue"
	case left == 0:
		return full + ", now", "now"
	case today:
		return full + ", in " + when.Roughly(left), "in " + oneUnit(left)
	default:
		return full, "in " + oneUnit(left)
	}
}

// isHeldBack reports whether a job has reason to be late: its next run waits for
// one of its own, for the jobs that it replaces, or for the load to fall.
func isHeldBack(r *spool.Record) bool {
	return r.State == spool.Running || len(r.After) > 0 && r.Progress.Runs == 0 || r.Batch != nil
}
