package detach

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

// An Arity is how many job ids a subcommand takes.
type Arity int

// The arities.
const (
	NoIDs Arity = iota
	OneID
	SomeIDs
)

// ReadIDs parses the job ids that the named command was given.
func ReadIDs(command string, takes Arity, words []string) ([]int, error) {
	switch {
	case takes == NoIDs && len(words) > 0:
		return nil, fmt.Errorf("%s takes no arguments, and was given %q", command, words[0])
	case takes != NoIDs && len(words) == 0:
		return nil, problem.WithHint(errors.New("a job id is missing"), "every list shows the jobs")
	case takes == OneID && len(words) > 1:
		return nil, fmt.Errorf("%s takes one job id, and was also given %q", command, words[1])
	}
	ids := make([]int, len(words))
	for i, word := range words {
		var err error
		if ids[i], err = strconv.Atoi(strings.TrimSpace(word)); err != nil || ids[i] < 1 {
			return nil, problem.WithHint(fmt.Errorf("invalid job id %q", word), "an id is a number; every list shows the jobs")
		}
	}
	return ids, nil
}

// OpenSpool returns nil if there is no state folder, and no job is wanted of it.
func OpenSpool(wanted []int) (*spool.Spool, error) {
	path, err := spool.Path()
	if err != nil {
		return nil, err
	}
	store, err := spool.Open(path)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return store, err
	case len(wanted) > 0:
		return nil, spool.NoJob(wanted[0])
	}
	return nil, nil
}

// ReadJobs returns every job that can be read, and warns of the others.
func ReadJobs(console *output.Console, store *spool.Spool) ([]*spool.Record, error) {
	records, unreadable, err := store.List()
	for _, err := range unreadable {
		console.Warn(err)
	}
	return records, err
}

// Fate completes a sentence that begins with a finished job.
func Fate(r *spool.Record) string {
	switch r.State {
	case spool.Done:
		return "is done"
	case spool.Failed:
		return "failed"
	}
	return "was " + string(r.State)
}

// CancelAll cancels as many of the jobs as it can, and reports whether that was
// all. With repeatable, one that was cancelled before is no error.
func CancelAll(console *output.Console, store *spool.Spool, ids []int, repeatable bool) bool {
	changed, failures := make([]bool, len(ids)), make([]error, len(ids))
	for i, id := range ids {
		changed[i], failures[i] = store.Cancel(id)
	}
	ok := true
	for i, id := range ids {
		err := failures[i]
		if err == nil {
			var r *spool.Record
			if r, err = store.Await(id, nil, nil); err == nil && (r.State != spool.Cancelled || !changed[i] && !repeatable) {
				err = fmt.Errorf("job %d has already finished: it %s", id, Fate(r))
			}
		}
		if err != nil && (!changed[i] || !errors.Is(err, spool.ErrNoJob)) { // it may have been cleaned since
			console.Error(err)
			ok = false
		}
	}
	return ok
}

// WarnIfNoKeeper warns if any of the jobs wait with no keeper.
func WarnIfNoKeeper(console *output.Console, store *spool.Spool, records []*spool.Record) {
	if store.HasKeeper() {
		return
	}
	// The keeper may have finished a job and left, since that was read.
	stillWaits := func(id int) bool {
		r, err := store.Status(id)
		return err == nil && !r.Finished()
	}
	waiting := 0
	for _, r := range records {
		if !r.Finished() && (waiting > 0 || stillWaits(r.ID)) {
			waiting++
		}
	}
	if waiting > 0 {
		console.Warn(problem.WithHint(fmt.Errorf("no keeper is running, so %s will not start", output.Plural(waiting, "waiting job")),
			"run every resume"))
	}
}
