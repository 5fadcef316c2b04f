package detach

import (
	"errors"
	"fmt"
	"slices"

	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/spool"
)

// Cancel cancels as many of the jobs as it can, and returns once their runs have
// stopped. A job that had ended already is an error, unless allowed accepts its state.
func Cancel(store *client.Client, ids []int, allowed func(spool.State) bool) error {
	// Newest first, so that a job which waits for an older one does not start in between.
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	changed := make([]bool, len(ids))
	errs := make([]error, len(ids))
	for i, id := range slices.Backward(ids) {
		changed[i], errs[i] = store.Cancel(id)
	}
	for i, id := range ids {
		if errs[i] != nil {
			continue
		}
		r, err := store.Await(id, nil)
		switch {
		case changed[i] && errors.Is(err, spool.ErrNoJob): // it has been cleaned since
		case err != nil:
			errs[i] = err
		case changed[i] && r.State == spool.Cancelled, allowed(r.State):
		default:
			errs[i] = fmt.Errorf("job %d has already finished: it %s", id, client.Fate(r))
		}
	}
	return Join(errs...)
}
