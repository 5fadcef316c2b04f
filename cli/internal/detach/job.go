package detach

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// Job is --detach: it stores the job, and prints its id.
func Job(console *output.Console, o *job.Options, d *job.Definition, now time.Time) (exit.Status, error) {
	return Submit(console, func(s *Submitter) (err error) {
		r := s.NewRecord(d, now)
		submission := spool.Submission{Record: r, Env: os.Environ()}
		var replaced []int
		if o.Replace {
			replaced, err = s.Replace(submission)
		} else {
			err = s.Submit(submission)
		}
		if err != nil {
			return err
		}
		console.Print(fmt.Sprintln(r.ID))
		announce(console, fmt.Sprintf("job %d", r.ID), d, r, replaced, now)
		return nil
	})
}

// announce says when a new job first runs, and which jobs it replaces. A calendar
// is said back in words, so that a misread one is seen at once.
func announce(console *output.Console, subject string, d *job.Definition, r *spool.Record, replaced []int, now time.Time) {
	due := d.FirstDue(now)
	first := when.Describe(due, now)
	replacing := ""
	if len(replaced) > 0 {
		replacing = "; it replaces " + listJobs(replaced)
	}
	switch {
	case !r.Deadline.IsZero() && !due.Before(r.Deadline):
		console.Warn(fmt.Errorf("%s will not run: its first due time, %s, is not before its deadline%s", subject, first, replacing))
	case d.Schedule.Kind == runner.Once:
		console.Say(fmt.Sprintf("%s runs %s%s", subject, first, replacing))
	case d.Schedule.Kind == runner.OnCalendar:
		console.Say(fmt.Sprintf("%s first runs %s (%s)%s", subject, first, d.ScheduleInWords(), replacing))
	default:
		console.Say(fmt.Sprintf("%s first runs %s%s", subject, first, replacing))
	}
}

// listJobs returns words such as "job 3" or "jobs 3, 5".
func listJobs(ids []int) string {
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = strconv.Itoa(id)
	}
	if len(ids) == 1 {
		return "job " + words[0]
	}
	return "jobs " + strings.Join(words, ", ")
}
