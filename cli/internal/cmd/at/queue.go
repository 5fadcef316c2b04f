package at

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
)

// runningQueue is where at(1) lists a job that is running.
const runningQueue = "="

// manage lists, cancels or prints the jobs with the given ids.
func (a *options) manage(console *output.Console, given flags.Settings, words []string) (end exit.Status, err error) {
	for _, setting := range given {
		if slices.Contains([]string{"f", "t", "dry-run", "now"}, setting.Name) {
			return end, fmt.Errorf("%s cannot be used with -%c", setting, a.mode)
		}
	}
	s, err := job.Parse(a.settings, nil)
	if err != nil {
		return end, err
	}
	var ids []int
	if a.mode != 'l' || len(words) > 0 {
		if ids, err = detach.ReadIDs("every at", detach.SomeIDs, words); err != nil {
			return end, err
		}
	}
	store, err := detach.OpenSpool(ids)
	if store == nil {
		return end, err
	}
	defer store.Close()
	var ok bool
	switch a.mode {
	case 'l':
		ok = printQueue(console, store, ids, a.queue, cmp.Or(s.Zone, job.OurZoneOrUTC()))
	case 'r':
		ok = detach.CancelAll(console, store, ids, false)
	default:
		ok = printScripts(console, store, ids)
	}
	if !ok {
		end.Code = atError
	}
	return end, nil
}

// printQueue lists the unfinished jobs among ids, or among all. It reports
// whether it found all that were asked for.
func printQueue(console *output.Console, store *spool.Spool, ids []int, only string, zone *time.Location) bool {
	records, err := detach.ReadJobs(console, store)
	if err != nil {
		console.Error(err)
		return false
	}
	records = slices.DeleteFunc(records, func(r *spool.Record) bool { return r.Finished() || ids != nil && !slices.Contains(ids, r.ID) })
	var text strings.Builder
	user := userName()
	for _, r := range records {
		queue, due := cmp.Or(r.Queue, "a"), r.Due
		if r.State == spool.Running {
			queue, due = runningQueue, r.Started
		}
		if only == "" || only == queue {
			fmt.Fprintf(&text, "%d\t%s %s\n", r.ID, due.In(zone).Format(atLayout), output.Sanitize(queue+" "+user))
		}
	}
	console.Print(text.String())
	detach.WarnIfNoKeeper(console, store, records)
	ok := true
	for _, id := range ids {
		if !slices.ContainsFunc(records, func(r *spool.Record) bool { return r.ID == id }) {
			console.Error(fmt.Errorf("job %d is not in the queue", id))
			ok = false
		}
	}
	return ok
}

// printScripts reports whether it could print them all.
func printScripts(console *output.Console, store *spool.Spool, ids []int) bool {
	ok := true
	for _, id := range ids {
		script, err := asScript(store, id)
		if console.Print(script); err != nil {
			console.Error(err)
			ok = false
		}
	}
	return ok
}

// asScript returns a script that does what one run of the job does.
func asScript(store *spool.Spool, id int) (string, error) {
	r, err := store.Read(id)
	if err != nil {
		return "", err
	}
	env, err := store.Environ(r)
	if err != nil {
		return "", err
	}
	command, err := store.Command(r)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "#!/bin/sh\numask %03o\n", r.Umask)
	variable := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for _, setting := range env {
		if name, value, _ := strings.Cut(setting, "="); variable.MatchString(name) {
			fmt.Fprintf(&text, "%s=%s; export %[1]s\n", name, flags.Quote(value))
		}
	}
	fmt.Fprintf(&text, "cd %s || exit 1\n", flags.Quote(string(r.Dir)))
	if len(command) == 1 {
		return text.String() + command[0] + "\n", nil
	}
	return text.String() + flags.Quote(command...) + "\n", nil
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
