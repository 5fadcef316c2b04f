package jobs

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// How much every show prints.
const (
	shownDueTimes     = 3
	shownRuns         = 5
	shownCommandLines = 20
)

func newShow() *command.Command {
	return command.New(command.Command{
		Name: "show", Summary: "show all about one job", Operands: flags.OneJob, Footer: jobHelp,
		Help: `every show describes a detached job: its command, options and folder, its next
and its recent runs, and the line that would store it again. It never shows the
job's environment.

Usage:
  every show JOB`,
	}, command.Spec[command.NoOptions]{Table: flags.Table[command.NoOptions]{Command: "every show"}, Run: runShow})
}

func runShow(call *command.Call, _ *command.NoOptions) (exit.Status, error) {
	store, r, err := openOnlyJob(call, "every show")
	if err != nil {
		return exit.Status{}, err
	}
	defer store.Close()
	j, err := loadJob(store, r)
	if err != nil {
		return exit.Status{}, fmt.Errorf("cannot show job %d: %w", r.ID, err)
	}
	runs, err := store.Runs(r, max(1, r.Progress.Runs-shownRuns+1))
	if err != nil {
		store.Warn(err)
	}

	now := time.Now().In(job.OurZoneOrUTC())
	p := page{colors: call.Console.Colors(os.Stdout)}
	p.describe(j, now)
	if len(runs) > 0 {
		p.heading("Recent runs:")
		p.text.WriteString(runTable(runs, now).format("  ", p.colors))
	}
	if j.definition.User == "" { // or else the line would run another user's command as ours
		p.heading("To store it again, with the environment of your shell:")
		p.text.WriteString("  " + j.storeLine(currentShell(now)) + "\n")
	}
	call.Console.Print(p.text.String())
	detach.WarnIfNoKeeper(store, []*spool.Record{r})
	return exit.Status{}, nil
}

// A shownJob is a record with all that is derived from it.
type shownJob struct {
	*spool.Record
	definition *job.Definition
	command    []string
	// runnable carries on from the record.
	runnable *runner.Job
}

func loadJob(store *client.Client, r *spool.Record) (j shownJob, err error) {
	j.Record = r
	j.definition, err = store.Definition(r)
	if err != nil {
		return j, err
	}
	j.command, err = store.Command(r)
	if err != nil {
		return j, err
	}
	j.runnable, err = store.Job(r)
	return j, err
}

// A page is the text of every show.
type page struct {
	text   strings.Builder
	colors bool
}

func (p *page) heading(text string) {
	p.text.WriteString("\n" + paint(text, color.Bold, p.colors) + "\n")
}

// field adds a label with its values, one a line. With no values it adds nothing.
func (p *page) field(label string, tint color.Attribute, values ...string) {
	for _, value := range values {
		p.text.WriteString(paint(fmt.Sprintf("%-10s", label), color.Bold, p.colors))
		p.text.WriteString(paint(clip(value, widestCommand), tint, p.colors) + "\n")
		label = ""
	}
}

func (p *page) describe(j shownJob, now time.Time) {
	p.field("Job:", 0, strconv.Itoa(j.ID))
	p.field("Name:", 0, string(j.Name))
	p.field("State:", stateColor(j.State), j.state())
	p.field("Command:", 0, j.commandLines()...)
	p.field("Schedule:", 0, j.schedule())
	if options := detach.OptionWords(j.definition.Settings.Without("fixed-rate", "fixed-delay", "cron", "align")); len(options) > 0 {
		p.field("Options:", 0, flags.Quote(options...))
	}
	if user := j.definition.User; user != "" {
		p.field("User:", color.FgRed, user+"; every cannot change user, so each run fails")
	}
	if j.Queue != "" {
		p.field("Queue:", 0, j.Queue)
	}
	if j.Mail != nil {
		p.field("Mail:", 0, string(j.Mail.To))
	}
	p.field("Folder:", 0, string(j.Dir))
	if j.Source != nil {
		p.field("Source:", 0, fmt.Sprintf("%s:%d", j.Source.File, j.Source.Line))
	}
	if !j.Deadline.IsZero() && !j.Finished() {
		p.field("Deadline:", 0, when.Describe(j.Deadline.In(zoneOf(j.Record)), now))
	}
	p.field("Next:", 0, j.dueTimes(now)...)
	p.field("Runs:", 0, j.runCount())
	last, _ := describeLastRun(j.Record, now)
	if isFailing(j.Record) {
		p.field("Last run:", color.FgRed, last)
	} else if _, ran := j.LastRun(); ran {
		p.field("Last run:", 0, last)
	}
	if j.LogError != "" {
		p.field("Log:", color.FgYellow, "some output could not be logged: "+string(j.LogError))
	}
}

func (j shownJob) state() string {
	text := string(j.State)
	switch {
	case hasStatus(j.Record):
		text += fmt.Sprintf(", with status %d", j.Exit)
	case j.Finished():
	case j.Retired:
		text += "; its line has gone from the file, so this run is its last"
	case j.State == spool.Running && j.Paused:
		text += "; it will pause after this run"
	case j.State == spool.Paused:
		text += fmt.Sprintf("; every resume %d ends the pause", j.ID)
	}
	if j.Reason != "" {
		text += ": " + string(j.Reason)
	}
	return text
}

func (j shownJob) commandLines() []string {
	lines := strings.SplitN(commandLine(j.command), "\n", shownCommandLines+1)
	if len(lines) > shownCommandLines {
		rest := strings.Count(lines[shownCommandLines], "\n") + 1
		lines[shownCommandLines] = "... and " + output.Plural(rest, "more line")
	}
	return lines
}

func (j shownJob) schedule() string {
	text := describeSchedule(j.Record, j.definition)
	switch {
	case j.Batch != nil:
		text += fmt.Sprintf(", when the load is under %g", j.Batch.Load)
	case j.definition.Schedule.Kind == runner.OnCalendar && zoneOf(j.Record) != time.Local:
		text += " (" + string(j.Zone) + ")"
	}
	return text
}

// dueTimes describes the next few, in the job's zone.
func (j shownJob) dueTimes(now time.Time) (times []string) {
	if j.Finished() || j.Paused || j.Retired || j.Batch != nil {
		return nil
	}
	for due := range j.runnable.Preview(now) {
		times = append(times, when.Describe(due.In(zoneOf(j.Record)), now))
		if len(times) == shownDueTimes {
			break
		}
	}
	return slices.Compact(times) // runs that are back to back have one due time
}

func (j shownJob) runCount() string {
	if j.Limit > 1 {
		return fmt.Sprintf("%d of at most %d", j.Progress.Runs, j.Limit)
	}
	return strconv.Itoa(j.Progress.Runs)
}
