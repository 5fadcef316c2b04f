package jobs

import (
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

type listOptions struct {
	json, watch bool
}

func newList() *command.Command {
	return command.New(command.Command{
		Name: "list", Aliases: []string{"status"}, Summary: "show the detached jobs", Operands: flags.Job,
		Help: `every list, or every status, shows the detached jobs, and changes nothing.

Usage:
  every list [options] [JOB...]`,
		Footer: `JOB is an id, or a name, which means every job of that name.
FAIL(2) x3 is short for three failures in a row, the last with status 2.`,
	}, command.Spec[listOptions]{
		Table: flags.Table[listOptions]{Command: "every list", Options: []flags.Option[listOptions]{
			{Name: "json", Help: "one JSON object a job",
				Set: func(o *listOptions, _ string) error { o.json = true; return nil }},
			{Name: "watch", Short: 'w', Help: "keep the table up to date, on the full screen",
				Set: func(o *listOptions, _ string) error { o.watch = true; return nil }},
		}},
		Run: runList,
	})
}

func runList(call *command.Call, o *listOptions) (exit.Status, error) {
	console := call.Console
	switch {
	case o.watch && o.json:
		return exit.Status{}, problem.WithHint(errors.New("--watch cannot be used with --json"), "the view shows the table")
	case o.watch:
		return watchList(console, call.Args())
	}
	store, err := detach.Open(console, call.Args())
	if store == nil {
		return exit.Status{}, err
	}
	defer store.Close()
	records, err := selectJobs(store, call.Args())
	jobs := describeJobs(store, records)
	switch {
	case o.json:
		console.Print(jsonLines(jobObjects(jobs)))
	case len(jobs) > 0:
		now := time.Now().In(job.OurZoneOrUTC())
		console.Print(jobTable(jobs, now, stdoutWidth(console)).format("", console.Colors(os.Stdout)))
	}
	detach.WarnIfNoKeeper(store, records)
	return exit.Status{}, err
}

// stdoutWidth returns the number of columns that stdout has, or 0 for any number.
func stdoutWidth(console *output.Console) int {
	if !output.IsTerminal(os.Stdout) {
		return 0
	}
	cols, _ := console.Size()
	return cols
}

// A listedJob is a record, with what a list shows beside its fields.
type listedJob struct {
	*spool.Record
	command  []string
	schedule string
}

// describeJobs warns of what it cannot read, and leaves that empty.
func describeJobs(store *client.Client, records []*spool.Record) []listedJob {
	// Rebuilding a definition costs more than reading a record, and most jobs of a
	// long list share their options with others.
	schedules := map[string]string{}
	jobs := make([]listedJob, len(records))
	for i, r := range records {
		words, err := store.Command(r)
		if err != nil {
			store.Warn(err)
			words = []string{}
		}
		key := scheduleKey(r)
		if _, known := schedules[key]; !known {
			schedules[key] = readSchedule(store, r)
		}
		jobs[i] = listedJob{Record: r, command: words, schedule: schedules[key]}
	}
	return jobs
}

// scheduleKey is the same for two jobs only if their schedules are.
func scheduleKey(r *spool.Record) string {
	key := strconv.FormatBool(r.Batch != nil) + string(r.Zone)
	for _, option := range r.Options {
		key += "\x00" + option.Name + "=" + string(option.Value)
	}
	return key
}

func readSchedule(store *client.Client, r *spool.Record) string {
	d, err := store.Definition(r)
	if err != nil {
		return "unknown" // the keeper gives the reason when it fails the job, and so does every show
	}
	return describeSchedule(r, d)
}

// A jobObject is a job as list --json gives it.
type jobObject struct {
	ID          int         `json:"id"`
	Name        string      `json:"name"`
	State       spool.State `json:"state"`
	Command     []string    `json:"command"`
	Next        *string     `json:"next"`
	Runs        int         `json:"runs"`
	Exit        *int        `json:"exit"`
	Schedule    string      `json:"schedule"`
	Dir         string      `json:"dir"`
	LastExit    *int        `json:"last_exit"`
	LastStarted *string     `json:"last_started"`
	Failures    int         `json:"failures"`
}

func jobObjects(jobs []listedJob) []jobObject {
	objects := make([]jobObject, len(jobs))
	for i, j := range jobs {
		o := jobObject{
			ID: j.ID, Name: string(j.Name), State: j.State, Command: j.command, Runs: j.Progress.Runs,
			Schedule: j.schedule, Dir: string(j.Dir), Failures: j.Progress.Failures,
		}
		zone := zoneOf(j.Record)
		if !j.Due.IsZero() {
			o.Next = new(j.Due.In(zone).Format(time.RFC3339))
		}
		if hasStatus(j.Record) {
			o.Exit = &j.Exit
		}
		last, ran := j.LastRun()
		if ran {
			o.LastExit = &last.Exit
		}
		if ran && !last.Started.IsZero() {
			o.LastStarted = new(last.Started.In(zone).Format(runTimeLayout))
		}
		objects[i] = o
	}
	return objects
}
