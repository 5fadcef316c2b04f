package keeper

import (
	"cmp"
	"fmt"
	"time"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// An observer turns what the runner says of a job into events, and into its
// history and its log.
type observer struct {
	job     *job
	handle  *runner.Handle
	journal *journal.Writer
	console *output.Console
	printer *output.Printer

	hasHooks bool
	mail     *spool.Mail
	env      []string             // nil until the first run, so that jobs that wait cost little
	rows     map[int]*journal.Run // of the runs in progress
	startErr error                // why the latest run's program could not be started
}

// newRunnerJob returns what the runner needs to carry on from r, with its observer.
func newRunnerJob(j *job, r *spool.Record) (*runner.Job, error) {
	k := j.keeper
	d, err := k.spool.Definition(r)
	if err != nil {
		return nil, err
	}
	built := r.Job(d)
	built.Paused = r.Paused || r.Resumed
	k.setLimits(&built.Command, r)

	o := &observer{job: j, mail: r.Mail}
	o.hasHooks = cmp.Or(built.OnFailure, built.OnSuccess, built.OnRecover, built.OnChange) != ""
	o.journal = journal.NewWriter(k.spool.JobFolder(j.id),
		journal.Options{JSON: d.Format.JSON, Overlap: d.Schedule.Overlap > 1, Changed: j.publishSoon})
	o.console = output.NewConsole(o.journal.Logs())
	color, _ := d.Settings.Given("color")
	o.console.SetColor(color.Value)
	format := d.Format
	format.Detached = true
	o.printer = output.NewPrinter(o.console, format, built)

	built.Observer = o
	built.Command.LoadEnv = func() []string { return o.env }
	built.Added = func(handle *runner.Handle) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.handle, o.handle = handle, handle
	}
	return built, nil
}

// Waiting records when the next run is due.
func (o *observer) Waiting(time.Time) { o.job.record(progressed{state: o.handle.State()}) }

// Starting lets a run happen only once its start is on disk.
func (o *observer) Starting(run runner.Run) (runner.Output, error) {
	k := o.job.keeper
	if !k.beginRun() {
		return runner.Output{}, runner.ErrPutOff
	}
	row := &journal.Run{Number: run.Number, Scheduled: run.Scheduled, Started: run.Started}
	err := o.job.start(starting{run, o.handle.State()}, func(r *spool.Record) error { return o.prepare(r, row) })
	var out runner.Output
	if err == nil {
		o.journal.For(run.Number, func() { out, err = o.printer.Starting(run) })
	}
	if err != nil {
		o.closeIfIdle()
		k.endRun()
		return runner.Output{}, err
	}
	if o.rows == nil {
		o.rows = map[int]*journal.Run{}
	}
	o.rows[run.Number] = row

	out.Stdout = o.journal.WriterFor(run.Number, out.Stdout)
	out.Stderr = o.journal.WriterFor(run.Number, out.Stderr)
	out.Hooks = o.journal.WriterFor(run.Number, out.Hooks)
	out.Started = func(pid int) {
		row.Group, row.GroupStarted = pid, time.Now()
		o.reportFailure(o.journal.Update(row))
	}
	out.Done = func() { o.done(row) }
	return out, nil
}

// prepare reads and writes what a run needs before it can be counted.
func (o *observer) prepare(r *spool.Record, row *journal.Run) (err error) {
	if o.env == nil {
		o.env, err = o.job.keeper.spool.Environ(r)
	}
	if err != nil && !folder.IsShortage(err) {
		return err
	}
	if err != nil || o.journal.Begin(row) != nil {
		return runner.ErrPutOff
	}
	return nil
}

// Finished logs a run, and records how it ended.
func (o *observer) Finished(result runner.Result) (err error) {
	if result.NeverStarted {
		return nil // it is no longer counted, so nobody reads its row
	}
	o.startErr = result.Err
	o.journal.For(result.Number, func() { err = o.printer.Finished(result) })

	row := o.rows[result.Number]
	row.Started, row.Duration = result.Started, result.Duration
	row.Exit, row.TimedOut = result.Exit, result.TimedOut
	switch {
	case result.Stopped:
		row.State = journal.Stopped
	case result.Failed():
		row.State = journal.Failed
	default:
		row.State = journal.Done
	}
	e := finished{
		last:      spool.LastRun{Number: result.Number, Exit: result.Exit, Started: result.Started, Stopped: result.Stopped},
		outputCut: o.printer.OutputCut(), state: o.handle.State(),
	}
	if e.state.Outcome.Reason != 0 {
		e.reason = o.explain(e.state.Outcome)
	}
	if o.hasHooks {
		o.reportFailure(o.journal.Update(row))
		o.job.record(e)
	} else {
		o.job.recordSoon(e) // done follows at once, and writes both
	}
	return err
}

// done is called when a run's hooks are over too. Its row is closed before the
// record says so, since only a job that is running is searched for open rows.
func (o *observer) done(row *journal.Run) {
	delete(o.rows, row.Number)
	o.reportFailure(o.journal.Close(row))
	e := progressed{o.handle.State(), o.closeLogs()}
	if next := e.state.Next; !next.IsZero() && !next.After(time.Now()) {
		o.job.recordSoon(e) // back to back, the next start is stored first
	} else {
		o.job.record(e)
	}
	o.job.keeper.endRun()
}

// closeLogs returns why output has been lost, if any has.
func (o *observer) closeLogs() string {
	if err := o.journal.Idle(); err != nil {
		return err.Error()
	}
	return ""
}

func (o *observer) reportFailure(err error) {
	if err != nil {
		o.job.keeper.report(fmt.Errorf("cannot write the history of job %d: %w", o.job.id, err))
	}
}

// Notice logs trouble.
func (o *observer) Notice(err error) {
	o.journal.For(0, func() { o.printer.Notice(err) })
	o.closeIfIdle()
}

// closeIfIdle leaves a job that waits with no file open.
func (o *observer) closeIfIdle() {
	if len(o.rows) == 0 {
		o.closeLogs() // the next call reports any failure
	}
}

// Ended records the job's end or, if only our part in it has ended, where the next
// keeper is to go on.
func (o *observer) Ended(outcome runner.Outcome) {
	hasRun := o.env != nil
	if outcome.Reason == runner.Cancelled {
		if hasRun {
			o.journal.For(0, o.printer.Summarize)
		}
		o.job.conclude(interrupted{o.handle.State(), o.closeLogs()}, o.job.keeper.release)
		return
	}
	o.journal.For(0, func() {
		o.printer.Ended(outcome)
		if o.mail != nil && hasRun {
			if err := o.sendMail(); err != nil {
				o.console.Warn(err)
			}
		}
	})
	e := ended{outcome: outcome, state: o.handle.State(), reason: o.explain(outcome), logError: o.closeLogs()}
	o.job.conclude(e, o.job.keeper.release)
}

// explain returns why the job ends, if its status does not say.
func (o *observer) explain(outcome runner.Outcome) string {
	if err := cmp.Or(o.printer.Explain(outcome), o.startErr); err != nil {
		return err.Error()
	}
	return ""
}
