package spool

import (
	"slices"
	"time"

	"github.com/every/every/runner"
)

// A Record is one job: what was asked for, and how far it has got.
type Record struct {
	ID int `json:"-"`
	Status
	Request
}

// A Request is the part of a record that its submitter gave.
type Request struct {
	Name    Text     `json:"name"`
	Options []Option `json:"options"`
	// Words is the command, unless Script says that the job has a script.
	Words  []Text `json:"words,omitempty"`
	Script bool   `json:"script,omitempty"`
	Dir    Text   `json:"dir"`
	Umask  int    `json:"umask"`
	// EnvironSum is the CRC-32 of the file that holds the environment.
	EnvironSum uint32    `json:"environ_crc32"`
	Zone       Text      `json:"zone"`
	Deadline   time.Time `json:"deadline,omitzero"`
	// Limit is the most runs that the job may have, or 0 for any number.
	Limit int `json:"limit,omitempty"`
	// Queue, Mail and Batch are those of every at.
	Queue string `json:"queue,omitempty"`
	Mail  *Mail  `json:"mail,omitempty"`
	Batch *Batch `json:"batch,omitempty"`
	// Source is nil unless the job is a line of a file.
	Source *Source `json:"source,omitempty"`
	// User is the user column of that line, if it names another account. No run starts.
	User Text `json:"user,omitempty"`
}

// A Status is the part of a record that changes.
type Status struct {
	// Version is the record's format. Writing a record sets it.
	Version int   `json:"version"`
	State   State `json:"state"`

	// Cancelling asks the keeper to stop the runs in progress, and cancel the job.
	Cancelling bool `json:"cancelling,omitempty"`
	// Retired says that the job's line has left its file. The job is cancelled once
	// the runs in progress have ended.
	Retired bool `json:"retired,omitempty"`
	// Paused holds back every run but the one that is Requested.
	Paused bool `json:"-"`
	// Resumed says that a pause has ended, and that the keeper has yet to give up the
	// due times that passed.
	Resumed bool `json:"resumed,omitempty"`
	// Requested is the number of the latest run that was asked for out of turn.
	Requested int `json:"requested,omitempty"`
	// After lists the jobs that must finish before the first run.
	After []int `json:"after,omitempty"`

	// Due is when the next run is expected, or zero if that is not known.
	Due time.Time `json:"due,omitzero"`
	// Started is when the latest run began.
	Started  time.Time `json:"started,omitzero"`
	Progress Progress  `json:"progress"`
	// Last is zero in a record that an earlier release wrote: see [Record.LastRun].
	Last LastRun `json:"last,omitzero"`
	// FirstFailure is the lowest-numbered run that has failed, under --fail-if-any.
	FirstFailure Failure `json:"first_failure,omitzero"`
	// OutputCut says that an output which --max-output had cut was logged as if whole.
	OutputCut bool `json:"output_cut,omitempty"`

	// Ending is set when a run has settled how the job ends, and only hooks are left.
	Ending *Ending `json:"ending,omitempty"`

	// Exit is the status of a job that has finished.
	Exit int `json:"exit,omitempty"`
	// Reason says why it finished, if its status does not.
	Reason Text `json:"reason,omitempty"`
	// LogError says why some output is missing from the log, if any is.
	LogError Text `json:"log_error,omitempty"`
}

// An Option is one use of an option of the main command, by its long name.
type Option struct {
	Name  string `json:"name"`
	Value Text   `json:"value,omitempty"`
}

// Mail says how a job's output is sent when it ends.
type Mail struct {
	Sendmail Text `json:"sendmail"`
	To       Text `json:"to"`
}

// Batch holds a job back until the one-minute load is under Load.
type Batch struct {
	Load float64 `json:"load"`
}

// A Source is a line of a job file.
type Source struct {
	// File is an absolute path.
	File Text `json:"file"`
	Line int  `json:"line"`
	// Key is the same for two lines that mean the same job.
	Key string `json:"key"`
	// Defaults are the options that the command line gave every line, for people.
	Defaults Text `json:"defaults,omitempty"`
}

// Progress is [runner.Progress] as it is stored.
type Progress struct {
	Runs        int       `json:"runs"`
	Exit        int       `json:"exit,omitempty"`
	Next        time.Time `json:"next,omitzero"`
	Failures    int       `json:"failures,omitempty"`
	Repeats     int       `json:"repeats,omitempty"`
	FirstOutput uint64    `json:"first_output,omitempty,string"`
	LastOutput  uint64    `json:"last_output,omitempty,string"`
}

// A LastRun is the highest-numbered run that has ended.
type LastRun struct {
	Number  int       `json:"run"`
	Exit    int       `json:"exit,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Stopped says that a cancel, a signal, a deadline or a goal cut it short.
	Stopped bool `json:"stopped,omitempty"`
}

// A Failure is a run that failed.
type Failure struct {
	Number int `json:"run"`
	Exit   int `json:"exit"`
}

// An Ending is how a job finishes.
type Ending struct {
	State  State `json:"state"`
	Exit   int   `json:"exit,omitempty"`
	Reason Text  `json:"reason,omitempty"`
}

// A State is where a job is in its life.
type State string

// The states. All but the first three are final.
const (
	Pending State = "pending"
	Running State = "running"
	// Paused is never stored: it is how a pending job is shown during a pause.
	Paused    State = "paused"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
	Missed    State = "missed"
	Lost      State = "lost"
)

// Finished reports whether the job will never run again.
func (r *Record) Finished() bool {
	return r.State != Pending && r.State != Running && r.State != Paused
}

// Spent reports whether the job's last run has started.
func (r *Record) Spent() bool { return r.Limit > 0 && r.Progress.Runs >= r.Limit }

// HasOption reports whether the job was given the option of that long name.
func (r *Record) HasOption(name string) bool {
	return slices.ContainsFunc(r.Options, func(option Option) bool { return option.Name == name })
}

// LastRun returns the highest-numbered run that has ended, if any has. For a run
// that an earlier release made, Started may be zero.
func (r *Record) LastRun() (last LastRun, ok bool) {
	switch {
	case r.Last.Number > 0:
		last = r.Last
	case r.State != Running:
		last = LastRun{Number: r.Progress.Runs, Exit: r.Progress.Exit, Started: r.Started}
	case !r.HasOption("overlap"):
		last = LastRun{Number: r.Progress.Runs - 1, Exit: r.Progress.Exit}
	}
	return last, last.Number > 0
}

// Finish puts the job in a final state.
func (r *Record) Finish(state State, exit int, reason string) {
	r.State = state
	r.Exit = exit
	r.Reason = Text(reason)
	r.Due = time.Time{}
	r.Cancelling, r.Paused, r.Resumed = false, false, false
	r.Requested = 0
	r.After = nil
	r.Ending = nil
}

// End is [Record.Finish] for an Ending.
func (r *Record) End(e Ending) { r.Finish(e.State, e.Exit, string(e.Reason)) }

// Cancel finishes the job as cancelled.
func (r *Record) Cancel() { r.Finish(Cancelled, runner.StatusError, "") }

// NoteFailure keeps FirstFailure up to date, if the job needs it.
func (r *Record) NoteFailure(failure Failure) {
	first := r.FirstFailure.Number == 0 || failure.Number < r.FirstFailure.Number
	if first && r.HasOption("fail-if-any") {
		r.FirstFailure = failure
	}
}
