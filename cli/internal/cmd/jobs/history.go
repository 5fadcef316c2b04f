package jobs

import (
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/fatih/color"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
)

type historyOptions struct {
	failures, json bool
}

func newHistory() *command.Command {
	return command.New(command.Command{
		Name: "history", Summary: "show each run of a job", Operands: flags.OneJob, Footer: jobHelp,
		Help: `every history shows the runs of a detached job, oldest first. The newest 10,000
at least are kept. every logs JOB --run N prints the output of one.

Usage:
  every history [options] JOB`,
	}, command.Spec[historyOptions]{
		Table: flags.Table[historyOptions]{Command: "every history", Options: []flags.Option[historyOptions]{
			{Name: "failures", MistakenFor: "failed errors", Help: "only the runs that failed or were lost",
				Set: func(o *historyOptions, _ string) error { o.failures = true; return nil }},
			{Name: "json", Help: "one JSON object a run",
				Set: func(o *historyOptions, _ string) error { o.json = true; return nil }},
		}},
		Run: runHistory,
	})
}

func runHistory(call *command.Call, o *historyOptions) (exit.Status, error) {
	console := call.Console
	store, r, err := openOnlyJob(call, "every history")
	if err != nil {
		return exit.Status{}, err
	}
	defer store.Close()
	runs, err := store.Runs(r, 1)
	if err != nil {
		return exit.Status{}, err
	}
	none := "no runs"
	if o.failures {
		runs = slices.DeleteFunc(runs, func(run journal.Run) bool { return !run.Failed() })
		none = "no failed runs"
	}
	switch {
	case o.json:
		console.Print(jsonLines(runObjects(r, runs)))
	case len(runs) > 0:
		console.Print(runTable(runs, time.Now().In(job.OurZoneOrUTC())).format("", console.Colors(os.Stdout)))
	case output.IsTerminal(os.Stdout):
		console.Say("job " + strconv.Itoa(r.ID) + " has " + none + " in its history")
	}
	return exit.Status{}, nil
}

// runTable returns a row for each run, with its times in the zone of now.
func runTable(runs []journal.Run, now time.Time) table {
	var (
		number   = newColumn("RUN", len(runs))
		started  = newColumn("STARTED", len(runs))
		duration = newColumn("DURATION", len(runs))
		state    = newColumn("STATE", len(runs))
		status   = newColumn("EXIT", len(runs))
	)
	for i := range runs {
		run := &runs[i]
		number.add(strconv.Itoa(run.Number), 0)
		started.add(run.Started.In(now.Location()).Format(time.DateTime), 0)
		duration.add(runDuration(run, now), 0)
		state.add(run.State.String(), runColor(run))
		status.add(runStatus(run), runColor(run))
	}
	return table{number, started, duration, state, status}
}

func runDuration(run *journal.Run, now time.Time) string {
	switch run.State {
	case journal.Running:
		return when.Roughly(max(now.Sub(run.Started), 0)) + " so far"
	case journal.Lost:
		return "-"
	}
	return when.Roughly(run.Duration)
}

func runStatus(run *journal.Run) string {
	switch {
	case !run.HasExit():
		return "-"
	case run.TimedOut:
		return strconv.Itoa(run.Exit) + " (timed out)"
	}
	return strconv.Itoa(run.Exit)
}

func runColor(run *journal.Run) color.Attribute {
	switch {
	case run.Failed():
		return color.FgRed
	case run.State == journal.Stopped:
		return color.FgYellow
	case run.State == journal.Running:
		return color.FgGreen
	}
	return 0
}

// A runObject is a run as history --json gives it.
type runObject struct {
	ID         int      `json:"id"`
	Job        string   `json:"job"`
	Run        int      `json:"run"`
	State      string   `json:"state"`
	Scheduled  string   `json:"scheduled"`
	Started    string   `json:"started"`
	TimedOut   bool     `json:"timed_out"`
	Exit       *int     `json:"exit"`
	DurationMS *float64 `json:"duration_ms"`
}

func runObjects(r *spool.Record, runs []journal.Run) []runObject {
	zone := zoneOf(r)
	objects := make([]runObject, len(runs))
	for i := range runs {
		run := &runs[i]
		objects[i] = runObject{
			ID: r.ID, Job: string(r.Name), Run: run.Number, State: run.State.String(), TimedOut: run.TimedOut,
			Scheduled: run.Scheduled.In(zone).Format(runTimeLayout), Started: run.Started.In(zone).Format(runTimeLayout),
		}
		if run.HasExit() {
			objects[i].Exit = &run.Exit
			objects[i].DurationMS = new(float64(run.Duration) / float64(time.Millisecond))
		}
	}
	return objects
}
