package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"
)

// A Run is one line of a record.
type Run struct {
	Job            string
	Number, Exit   int
	Started        time.Time
	Duration       time.Duration
	TimedOut       bool
	Truncated      bool
	Stdout, Stderr string
}

// Failed reports whether the run's status was not 0.
func (r *Run) Failed() bool { return r.Exit != 0 }

// An object is the fields of a line that we read. Those that are pointers are required.
type object struct {
	Job        string    `json:"job"`
	Run        *int      `json:"run"`
	Exit       *int      `json:"exit"`
	Started    time.Time `json:"started"`
	DurationMS float64   `json:"duration_ms"`
	TimedOut   bool      `json:"timed_out"`
	Truncated  bool      `json:"truncated"`
	Stdout     *string   `json:"stdout"`
	Stderr     string    `json:"stderr"`
}

var (
	errNotObject = errors.New("it is not a JSON object")
	errCut       = errors.New("it ends in the middle of an object")
)

// decode reads a line that has no blanks around it.
func decode(line []byte) (Run, error) {
	if !bytes.HasPrefix(line, []byte("{")) {
		return Run{}, errNotObject
	}
	var o object
	err := json.Unmarshal(line, &o)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Run{}, fmt.Errorf("its %q is of the wrong type", wrong.Field)
	}
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case badSyntax && isCut(line):
		return Run{}, errCut
	case badSyntax:
		return Run{}, err
	case err != nil:
		return Run{}, errors.New(`its "started" is not a time`)
	case o.Run == nil:
		return Run{}, errors.New(`it has no "run"`)
	case o.Exit == nil:
		return Run{}, errors.New(`it has no "exit"`)
	case o.Stdout == nil:
		return Run{}, errors.New(`it has no "stdout"`)
	}
	return Run{
		Job: o.Job, Number: *o.Run, Exit: *o.Exit, Started: o.Started, Duration: milliseconds(o.DurationMS),
		TimedOut: o.TimedOut, Truncated: o.Truncated, Stdout: *o.Stdout, Stderr: o.Stderr,
	}, nil
}

// isCut reports whether line is valid JSON as far as it goes.
func isCut(line []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(struct{})), io.ErrUnexpectedEOF)
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// A summary is what an index needs of a run.
type summary struct {
	job      []byte
	failed   bool
	duration time.Duration
}

// skim reads the summary from a whole line as every writes it, without looking
// at the output, which is many times quicker than decode. It reports false for
// any other line, and for any that may be cut.
func skim(line []byte) (s summary, ok bool) {
	rest, ok := bytes.CutSuffix(line, []byte(`"}`))
	if !ok || bytes.HasSuffix(rest, []byte(`\`)) || bytes.HasSuffix(rest, []byte(`":`)) {
		return s, false // the quote may be within a string, or open one
	}
	f := fields{rest: rest, ok: true}
	f.skip(objectStart)
	s.job = f.text()
	f.skip(`","run":`)
	f.value()
	f.skip(`,"exit":`)
	s.failed = string(f.value()) != "0"
	f.skip(`,"scheduled":`)
	f.value()
	f.skip(`,"started":`)
	f.value()
	f.skip(`,"duration_ms":`)
	ms, err := strconv.ParseFloat(string(f.value()), 64)
	s.duration = milliseconds(ms)
	return s, f.ok && err == nil
}

// fields steps through a line. Once it is not as expected, ok stays false.
type fields struct {
	rest []byte
	ok   bool
}

func (f *fields) skip(prefix string) {
	if len(f.rest) < len(prefix) || string(f.rest[:len(prefix)]) != prefix {
		f.ok = false
		return
	}
	f.rest = f.rest[len(prefix):]
}

// value takes the bytes before the next comma.
func (f *fields) value() []byte {
	i := bytes.IndexByte(f.rest, ',')
	if i < 0 {
		f.ok = false
		return nil
	}
	taken := f.rest[:i]
	f.rest = f.rest[i:]
	return taken
}

// text takes the contents of a string as they are written, up to its closing quote.
func (f *fields) text() []byte {
	end := 0
	for end < len(f.rest) && f.rest[end] != '"' {
		if f.rest[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(f.rest))
	taken := f.rest[:end]
	f.rest = f.rest[end:]
	return taken
}
