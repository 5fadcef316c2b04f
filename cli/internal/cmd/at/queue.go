package at

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/keeper/client"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
)

// Queues that at(1) gives a meaning.
const (
	defaultQueue = "a"
	batchQueue   = "b"
	runningQueue = "=" // where a job that is running is listed
)

// printQueue is atq. It lists the unfinished jobs among ids, or among all if there
// are none, and only those of one queue unless that is "".
func printQueue(console *output.Console, store *client.Client, ids []int, only string, zone *time.Location) error {
	records, err := store.List()
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(r *spool.Record) bool {
		return r.Finished() || ids != nil && !slices.Contains(ids, r.ID)
	})
	var text strings.Builder
	user := userName()
	for _, r := range records {
		queue := cmp.Or(r.Queue, defaultQueue)
		due := cmp.Or(r.Due, r.Progress.Next) // a paused job has only the second
		if r.State == spool.Running {
			queue, due = runningQueue, r.Started
		}
		if only == "" || only == queue {
			fmt.Fprintf(&text, "%d\t%s %s\n", r.ID, due.In(zone).Format(atLayout), output.Sanitize(queue+" "+user))
		}
	}
	console.Print(text.String())
	detach.WarnIfNoKeeper(store, records)

	var missing []error
	for _, id := range ids {
		if !slices.ContainsFunc(records, func(r *spool.Record) bool { return r.ID == id }) {
			missing = append(missing, fmt.Errorf("job %d is not in the queue", id))
		}
	}
	return detach.Join(missing...)
}

// userName asks id(1), since package os/user would make the binary dynamic.
func userName() string {
	for _, id := range []string{"/usr/bin/id", "id"} {
		if name, err := exec.Command(id, "-un").Output(); err == nil {
			return strings.TrimSpace(string(name))
		}
	}
	return cmp.Or(os.Getenv("LOGNAME"), os.Getenv("USER"), strconv.Itoa(os.Geteuid()))
}
