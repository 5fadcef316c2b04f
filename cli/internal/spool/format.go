package spool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/when"
)

// Version is the newest format that this release reads and writes. It must go up
// with anything that an older keeper would misread, or must not drop.
const Version = 2

// version1Options are the options that a keeper of format 1 knows.
var version1Options = []string{
	"fixed-rate", "fixed-delay", "cron", "align", "missed", "overlap", "jitter", "backoff", "count", "until-success",
	"until-failure", "until-match", "until-change", "until-stable", "ignore", "timeout", "grace", "shell", "pty", "no-pty",
	"on-change", "on-failure", "quiet", "verbose", "changes", "timestamps", "json", "color", "max-output",
}

// lowestVersion returns the lowest format that can hold the record, so that an
// older keeper can still run a plain job.
func (r *Record) lowestVersion() int {
	// An older keeper must be able to record the end of a run that it has begun.
	pausedAndIdle := r.Paused && r.State != Running
	if pausedAndIdle || r.Source != nil || r.User != "" || r.Batch != nil || len(r.After) > 0 {
		return 2
	}
	if r.Version == 1 {
		return 1 // the options never change
	}
	for _, option := range r.Options {
		if !slices.Contains(version1Options, option.Name) || option.Name == "cron" && !when.IsPlainCron(string(option.Value)) {
			return 2
		}
	}
	return 1
}

// encode sets the record's Version, and returns it as one JSON object. The status
// comes first, and blanks pad it to a sector, so that it can be overwritten in place.
func (r *Record) encode() ([]byte, error) {
	r.Version = r.lowestVersion()
	stored := *r
	for _, t := range []*time.Time{&stored.Deadline, &stored.Due, &stored.Started, &stored.Progress.Next, &stored.Last.Started} {
		*t = t.UTC()
	}
	status, err := json.Marshal(&stored.Status)
	if err != nil {
		return nil, err
	}
	request, err := json.Marshal(&stored.Request)
	if err != nil {
		return nil, err
	}
	status[len(status)-len("}")] = ','
	padding := bytes.Repeat([]byte(" "), max(0, folder.SectorSize-len(status)))
	return slices.Concat(status, padding, request[len("{"):], []byte("\n")), nil
}

// withoutPadding returns a record without the blanks after its status, which would
// take a fifth of the time to decode it.
func withoutPadding(data []byte) []byte {
	const sector = folder.SectorSize
	if len(data) < sector || !bytes.HasPrefix(data[sector:], []byte(`"name":`)) {
		return data
	}
	return slices.Concat(bytes.TrimRight(data[:sector], " "), data[sector:])
}

// decode sets the record's Version, if data has one, even when it fails.
func (r *Record) decode(data []byte) error {
	data = withoutPadding(data)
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
		if !bytes.ContainsRune(data, '\\') { // most text, and much quicker
			*t = Text(data[1 : len(data)-1])
			return nil
		}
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
