package spool

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/every/every/cli/internal/folder"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSpool(t *testing.T) *Spool {
	s, err := Create(t.TempDir() + "/state")
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func plainRecord() *Record {
	return &Record{
		Status:  Status{State: Pending, Progress: Progress{Next: time.Now()}},
		Request: Request{Words: []Text{"true"}, Dir: "/"},
	}
}

func add(t *testing.T, s *Spool) int {
	r := plainRecord()
	must(t, s.Add([]Submission{{Record: r}}, Limits{}, func() error { return nil }))
	return r.ID
}

func update(t *testing.T, s *Spool, id int, change func(*Record)) *Record {
	_, err := s.Update(id, func(r *Record) error {
		change(r)
		return nil
	})
	must(t, err)
	r, err := s.Read(id)
	must(t, err)
	return r
}

func TestRecordHasTheLowestVersion(t *testing.T) {
	option := func(name string, value Text) func(*Record) {
		return func(r *Record) { r.Options = []Option{{name, value}} }
	}
	for name, c := range map[string]struct {
		change  func(*Record)
		version int
	}{
		"an old option":        {option("on-failure", "true"), 1},
		"a new option":         {option("on-success", "true"), 2},
		"an old calendar":      {option("cron", "0 9 * * mon"), 1},
		"a new calendar":       {option("cron", "0 9 * * mon#2"), 2},
		"a calendar in words":  {option("cron", "weekday at 9am"), 2},
		"what may be dropped":  {func(r *Record) { r.Last.Number, r.OutputCut = 1, true }, 1},
		"paused":               {func(r *Record) { r.Paused = true }, 2},
		"paused while running": {func(r *Record) { r.Paused, r.State = true, Running }, 1},
		"no longer paused":     {func(r *Record) { r.Version = 2 }, 1},
		"a successor":          {func(r *Record) { r.After = []int{1} }, 2},
		"batch":                {func(r *Record) { r.Batch = &Batch{} }, 2},
		"a file's":             {func(r *Record) { r.Source = &Source{} }, 2},
	} {
		r := plainRecord()
		c.change(r)
		data, err := r.encode()
		must(t, err)
		if !strings.HasPrefix(string(data), fmt.Sprintf(`{"version":%d,`, c.version)) {
			t.Errorf("%s: got %.14s, want version %d", name, data, c.version)
		}
	}
}

// Otherwise a run would cost three syncs, and could not be cancelled in place.
func TestBusiestStatusFitsASector(t *testing.T) {
	late := time.Date(2100, 1, 1, 0, 0, 0, 123456789, time.UTC)
	const runs = 99_999_999
	r := plainRecord()
	r.Status = Status{
		State: Running, Cancelling: true, OutputCut: true, Due: late, Started: late,
		Progress:     Progress{Runs: runs, Exit: 255, Next: late, Failures: runs, FirstOutput: 1 << 63, LastOutput: 1 << 63},
		Last:         LastRun{Number: runs, Exit: 255, Started: late, Stopped: true},
		FirstFailure: Failure{runs, 255}, LogError: "no space left on device",
	}
	data, err := r.encode()
	must(t, err)
	if at := strings.Index(string(data), `"name"`); at != folder.SectorSize {
		t.Errorf("the request begins at %d", at)
	}
}

func TestStatusIsOverwrittenInPlace(t *testing.T) {
	s := newSpool(t)
	id := add(t, s)
	stat := func() os.FileInfo {
		info, err := os.Stat(s.JobFolder(id).Path(recordFile))
		must(t, err)
		return info
	}
	before := stat()
	if r := update(t, s, id, func(r *Record) { r.Progress.Runs = 7 }); r.Progress.Runs != 7 || !os.SameFile(before, stat()) {
		t.Errorf("after a small change: %+v, in place %t", r, os.SameFile(before, stat()))
	}
	long := strings.Repeat("why ", 200)
	if r := update(t, s, id, func(r *Record) { r.Finish(Failed, 1, long) }); string(r.Reason) != long || r.Words[0] != "true" {
		t.Errorf("after a large change: %+v", r)
	}
}

func TestMarkerStandsInForARecordThatCannotBeWritten(t *testing.T) {
	s := newSpool(t)
	id := add(t, s)
	dir := s.JobFolder(id)
	stored := []byte(`{"version":1,"words":["true"],"dir":"/","state":"running","progress":{"runs":1,"next":"2030-01-01T00:00:00Z"}}`)
	must(t, dir.WriteFile(recordFile, stored))
	unwritable := func(r *Record) { r.Due = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC) }

	r := update(t, s, id, func(r *Record) { r.Cancelling = true; unwritable(r) })
	if !r.Cancelling || r.State != Running {
		t.Errorf("when cancelling: %+v", r)
	}
	r = update(t, s, id, func(r *Record) { r.Cancel(); unwritable(r) })
	if data, _ := dir.ReadFile(recordFile); r.State != Cancelled || string(data) != string(stored) {
		t.Errorf("when cancelled: %+v, from %s", r, data)
	}
}

func TestIDsAreNeverUsedAgain(t *testing.T) {
	s := newSpool(t)
	for range 3 {
		add(t, s)
	}
	must(t, s.root.WriteFile(lastIDFile, []byte("1\n"))) // as a power cut may leave it
	if id := add(t, s); id != 4 {
		t.Errorf("with the counter behind: got id %d", id)
	}
	must(t, s.root.WriteFile(lastIDFile, nil))
	must(t, s.Remove([]int{1, 2, 3, 4}))
	if id := add(t, s); id != 5 {
		t.Errorf("after removing them all: got id %d", id)
	}
}

func TestFailedAddLeavesNothing(t *testing.T) {
	s := newSpool(t)
	refusal := errors.New("no")
	err := s.Add([]Submission{{Record: plainRecord()}, {Record: plainRecord()}}, Limits{}, func() error { return refusal })
	if names, _ := s.jobs.Names(); !errors.Is(err, refusal) || len(names) > 0 {
		t.Errorf("got %v, and left %q", err, names)
	}
}
