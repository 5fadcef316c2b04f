package at

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
)

// manage lists, cancels or prints the jobs with the given ids.
func (o *options) manage(call *command.Call) error {
	if setting, ok := call.Settings.Given("f", "t", "dry-run", "now"); ok {
		return fmt.Errorf("%s cannot be used with -%c", setting, o.mode)
	}
	parsed, err := job.Parse(o.settings, nil)
	if err != nil {
		return err
	}
	words := call.Args()
	if len(words) == 0 && o.mode != listMode {
		return problem.WithHint(errors.New("a job id is missing"), "every at -l shows the jobs")
	}
	ids, err := parseIDs(words)
	if err != nil {
		return err
	}
	store, err := detach.Open(call.Console, words)
	if store == nil {
		return err
	}
	defer store.Close()
	switch o.mode {
	case listMode:
		return printQueue(call.Console, store, ids, o.queue, cmp.Or(parsed.Zone, job.OurZoneOrUTC()))
	case removeMode:
		return detach.Cancel(store, ids, func(spool.State) bool { return false })
	}
	return printScripts(call.Console, store, ids)
}

func parseIDs(words []string) (ids []int, err error) {
	for _, word := range words {
		id, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || id < 1 {
			return nil, problem.WithHint(fmt.Errorf("invalid job id %q", word), "an id is a number; every list shows the jobs")
		}
		ids = append(ids, id)
	}
	return ids, nil
}
