package jobs

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/view"
	"github.com/every/every/runner"
)

// watchedRuns is how many past runs the view is given.
const watchedRuns = 1000

// watchLog is every logs --watch.
func watchLog(console *output.Console, store *client.Client, r *spool.Record) (exit.Status, error) {
	d, err := store.Definition(r)
	if err != nil {
		return exit.Status{}, err
	}
	options := view.DefaultRequest().Options
	options.Schedule = describeSchedule(r, d)
	options.Command = fmt.Sprintf("%s (job %d)", r.Name, r.ID)
	options.Ignore = d.Rules.Ignore
	options.MaxOutput = job.DefaultMaxOutput
	options.Color = console.Colors(os.Stdout)
	options.OutputColor = true

	sig, err := view.Show(options, func(ctx context.Context, v *view.View) error {
		store.Warn = func(err error) { v.Notice(output.Sanitize(err.Error())) }
		feed := logFeed{
			view: v, store: store, reader: store.RunOutput(r.ID, journal.Output),
			schedule: options.Schedule, next: max(1, r.Progress.Runs-watchedRuns+1),
		}
		defer feed.reader.Close()
		_, err := store.Follow(r.ID, ctx.Done(), func(r *spool.Record) (bool, error) { return false, feed.update(ctx, r) })
		return err
	})
	return exit.Status{Signal: sig}, err
}

// A logFeed gives a job's runs to the view, one at a time and in order. A run
// that overlaps an earlier one appears when that has ended.
type logFeed struct {
	view     *view.View
	store    *client.Client
	reader   *journal.RunReader
	schedule string

	next    int       // the lowest run that the view has not seen end
	current io.Writer // takes that run's output, once it has begun
	begun   bool      // whether the view has been given any run
}

// update brings the view up to date with the job.
func (f *logFeed) update(ctx context.Context, r *spool.Record) error {
	runs, err := f.store.Runs(r, f.next)
	if err != nil {
		return err
	}
	for i := range runs {
		ended, err := f.showRun(&runs[i])
		if err != nil || ctx.Err() != nil {
			return err
		}
		if !ended {
			break
		}
	}
	f.view.SetPaused(r.Paused && !r.Finished())
	if f.current == nil {
		f.view.Waiting(r.Due)
	}
	if r.Finished() {
		f.view.SetSchedule(fmt.Sprintf("%s (%s)", f.schedule, r.State))
	}
	if !f.begun && r.Progress.Runs > 0 && r.State != spool.Running {
		f.view.Notice(fmt.Sprintf("its runs so far are not in the history; every logs %d prints them", r.ID))
	}
	return nil
}

// showRun gives the view what is new of a run, and reports whether that was the end.
func (f *logFeed) showRun(run *journal.Run) (ended bool, err error) {
	if f.current == nil {
		f.current = f.view.Begin(run.Number, run.Started)
		f.begun = true
	}
	complete, err := f.reader.Copy(f.current, run)
	if err != nil {
		return false, err
	}
	if !complete {
		fmt.Fprintln(f.current, "every: some output of this run is no longer kept")
	}
	if !run.Closed && run.State != journal.Lost {
		return false, nil
	}
	result := view.Result{
		Exit: run.Exit, Duration: run.Duration, Ended: run.Started.Add(run.Duration),
		TimedOut: run.TimedOut, Stopped: run.State == journal.Stopped,
	}
	if run.State == journal.Lost {
		result.Exit = runner.StatusError
	}
	f.view.End(result)
	f.current = nil
	f.next = run.Number + 1
	return true, nil
}
