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
		remark := ""
		if o.Replace {
			remark, err = s.replace(submission)
		} else {
			err = s.Submit(submission)
		}
		if err != nil {
			return err
		}
		console.Print(fmt.Sprintln(r.ID))
		announce(console, fmt.Sprintf("job %d", r.ID), d, r, remark, now)
		return nil
	})
}

// replace stores a job in place of the others of its name. It returns the end of a
// sentence that says which those were, and which have been left because they are a file's.
func (s *Submitter) replace(submission spool.Submission) (remark string, err error) {
	replaced, err := s.Replace(submission)
	if err != nil {
		return "", err
	}
	if len(replaced) > 0 {
		remark = "; it replaces " + listJobs(replaced)
	}
	s.Warn = func(error) {} // Replace has warned of the unreadable jobs
	all, _ := s.List()      // the job is stored, whatever becomes of the remark
	for _, r := range all {
		if r.Name == submission.Record.Name && r.Source != nil && !r.Finished() {
			remark += fmt.Sprintf("; job %d has the same name, but is from %s:%d and is not replaced", r.ID, r.Source.File, r.Source.Line)
		}
	}
	return remark, nil
}

// announce says when a new job first runs, followed by the remark. A calendar is
// said back in words, so that a misread one is seen at once.
func announce(console *output.Console, subject string, d *job.Definition, r *spool.Record, remark string, now time.Time) {
	due := d.FirstDue(now)
	first := when.Describe(due, now)
	switch {
	case !r.Deadline.IsZero() && !due.Before(r.Deadline):
		console.Warn(fmt.Errorf("%s will not run: its first due time, %s, is not before its deadline%s", subject, first, remark))
	case d.Schedule.Kind == runner.Once:
		console.Say(fmt.Sprintf("%s runs %s%s", subject, first, remark))
	case d.Schedule.Kind == runner.OnCalendar:
		console.Say(fmt.Sprintf("%s first runs %s (%s)%s", subject, first, d.ScheduleInWords(), remark))
	default:
		console.Say(fmt.Sprintf("%s first runs %s%s", subject, first, remark))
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
