// Package detach is what the commands share about detached jobs: storing them,
// finding them and cancelling them.
package detach

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

// Open returns a client of the state folder, which warns on the console. If there
// is no such folder it returns nil, and an error if any job is wanted.
func Open(console *output.Console, wanted []string) (*client.Client, error) {
	path, err := spool.Path()
	if err != nil {
		return nil, err
	}
	store, err := client.Open(path)
	switch {
	case err == nil:
		store.Warn = console.Warn
		return store, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case len(wanted) > 0:
		return nil, client.NoMatch(wanted[0])
	}
	return nil, nil
}

// OpenJob returns the job that an id or a name stands for, and a client that the
// caller must close.
func OpenJob(console *output.Console, word string) (*client.Client, *spool.Record, error) {
	store, err := Open(console, []string{word})
	if err != nil {
		return nil, nil, err
	}
	records, errs := store.Find(word)
	if errs[0] != nil {
		store.Close()
		return nil, nil, errs[0]
	}
	return store, records[0], nil
}

// Join returns those of errs that are not nil as one error, or nil if there are none.
func Join(errs ...error) error {
	list := slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(list) == 0 {
		return nil
	}
	return problem.List(list)
}

// OptionWords returns settings as the words of a command line.
func OptionWords(settings flags.Settings) (words []string) {
	for _, setting := range settings {
		words = append(words, flags.Dashed(setting.Name))
		if setting.Value != "" {
			words = append(words, setting.Value)
		}
	}
	return words
}

// WarnIfNoKeeper warns if any of the jobs wait for a run with no keeper.
func WarnIfNoKeeper(store *client.Client, records []*spool.Record) {
	if store.ExpectsKeeper() {
		return
	}
	waits := func(r *spool.Record) bool { return !r.Finished() && !r.Paused }
	// The keeper may have finished a job and left, since that was read.
	stillWaits := func(id int) bool {
		r, err := store.Status(id)
		return err == nil && waits(r)
	}
	waiting := 0
	for _, r := range records {
		if waits(r) && (waiting > 0 || stillWaits(r.ID)) {
			waiting++
		}
	}
	if waiting > 0 {
		err := fmt.Errorf("no keeper is running, so %s will not start", output.Plural(waiting, "waiting job"))
		store.Warn(problem.WithHint(err, "run every resume"))
	}
}
