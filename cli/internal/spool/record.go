package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/every/every/runner"
)

// Version is the newest format that this release reads, and the one it writes.
// It must go up with anything that an older keeper would misread or drop: a new
// field, a new state, or a new option that a detached job can have.
const Version = 1

// A Record is one job: what was asked for, and how far it has got.
type Record struct {
	Version int `json:"version"`
	ID      int `json:"-"`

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
	// Queue and Mail are those of every at.
	Queue string `json:"queue,omitempty"`
	Mail  *Mail  `json:"mail,omitempty"`

	State State `json:"state"`
	// Cancelling asks the keeper to stop a job that is running.
	Cancelling bool `json:"cancelling,omitempty"`
	// Due is when the next run is expected, or zero if that is not known.
	Due time.Time `json:"due,omitzero"`
	// Started is when the latest run began.
	Started  time.Time `json:"started,omitzero"`
	Progress Progress  `json:"progress"`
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

// A State is where a job is in its life.
type State string

// The states. All but the first two are final.
const (
	Pending   State = "pending"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
	Missed    State = "missed"
	Lost      State = "lost"
)

// Finished reports whether the job will never run again.
func (r *Record) Finished() bool { return r.State != Pending && r.State != Running }

// Spent reports whether the job's last run has started.
func (r *Record) Spent() bool { return r.Limit > 0 && r.Progress.Runs >= r.Limit }

// Finish puts the job in a final state.
func (r *Record) Finish(state State, exit int, reason string) {
	r.State, r.Exit, r.Reason = state, exit, Text(reason)
	r.Cancelling, r.Due = false, time.Time{}
}

// Recover deals with a run whose keeper has died. It counts, and is not repeated.
func (r *Record) Recover() {
	if r.State != Running {
		return
	}
	r.Progress.Exit = runner.StatusError
	switch {
	case r.Cancelling:
		r.Finish(Cancelled, runner.StatusError, "")
	case r.Spent():
		r.Finish(Lost, runner.StatusError, fmt.Sprintf("its keeper died during run %d, which may or may not have done its work", r.Progress.Runs))
	default:
		r.State, r.Due = Pending, r.Progress.Next
	}
}

func (r *Record) encode() ([]byte, error) {
	stored := *r
	for _, t := range []*time.Time{&stored.Deadline, &stored.Due, &stored.Started, &stored.Progress.Next} {
		*t = t.UTC()
	}
	data, err := json.Marshal(&stored)
	return append(data, '\n'), err
}

// decode sets the record's Version, if data has one, even when it fails.
func (r *Record) decode(data []byte) error {
	if err := json.Unmarshal(data, r); err != nil {
		var head struct{ Version int }
		_ = json.Unmarshal(data, &head)
		r.Version = head.Version
		return err
	}
	switch {
	case r.Version < 1:
		return errors.New("it has no version")
	case !slices.Contains([]State{Pending, Running, Done, Failed, Cancelled, Missed, Lost}, r.State):
		return fmt.Errorf("unknown state %q", r.State)
	case r.Script == (len(r.Words) > 0), r.Dir == "":
		return errors.New("it needs a folder, and either words or a script")
	case !r.Finished() && r.Progress.Next.IsZero():
		return errors.New("it has no due time")
	}
	return nil
}

// Text is any bytes. In JSON it is a string if it is UTF-8, and otherwise
// {"base64": "..."}.
type Text string

type rawText struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	return json.Marshal(rawText{[]byte(t)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(t))
	}
	var raw rawText
	err := json.Unmarshal(data, &raw)
	*t = Text(raw.Base64)
	return err
}

func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, text := range from {
		to[i] = To(text)
	}
	return to
}
