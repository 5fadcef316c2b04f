package jobs

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/view"
)

// refreshDelay is the time between two readings of the jobs.
const refreshDelay = time.Second

// watchList is every list --watch.
func watchList(console *output.Console, words []string) (exit.Status, error) {
	plain := flags.Quote(append([]string{"every", "list"}, words...)...)
	if !view.Available() {
		return exit.Status{}, problem.WithHint(errors.New("--watch needs a terminal"), "to print the table again and again, write: every 2s "+plain)
	}
	colors := console.Colors(os.Stdout)
	options := view.Options{
		Schedule: "every 1s", Command: plain, MaxOutput: job.DefaultMaxOutput,
		Color: colors, OutputColor: true, HideRuns: true, Header: 1, NoWrap: true,
	}
	sig, err := view.Show(options, func(ctx context.Context, v *view.View) error {
		for number := 1; ; number++ {
			width, _ := v.Size()
			screen := listScreen(words, width, colors)
			_, _ = io.WriteString(v.Begin(number, time.Now()), screen) // the view takes all that it is given
			v.End(view.Result{})
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(refreshDelay):
			}
		}
	})
	return exit.Status{Signal: sig}, err
}

// listScreen returns the table, and under it what every list would say on stderr.
// An error does not end the view, since the job that was named may yet be stored.
func listScreen(words []string, width int, colors bool) string {
	var messages strings.Builder
	console := output.NewConsole(io.Discard, &messages)
	text := "There are no jobs.\n"
	store, err := detach.Open(console, words)
	if store != nil {
		defer store.Close()
		records, selectErr := selectJobs(store, words)
		err = selectErr
		if len(records) > 0 {
			now := time.Now().In(job.OurZoneOrUTC())
			text = jobTable(describeJobs(store, records), now, width).format("", colors)
		}
		detach.WarnIfNoKeeper(store, records)
	}
	if err != nil {
		console.Error(err)
	}
	if messages.Len() == 0 {
		return text
	}
	return text + "\n" + messages.String()
}
