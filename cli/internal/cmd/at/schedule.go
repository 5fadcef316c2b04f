package at

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
)

// atLayout is how at(1) writes a time.
const atLayout = time.ANSIC

// notExported are the variables that at(1) keeps from a script.
var notExported = []string{"BASH_VERSINFO", "DISPLAY", "EUID", "GROUPS", "PPID", "SHELLOPTS", "TERM", "UID", "_"}

// schedule stores the job that the line describes.
func (o *options) schedule(console *output.Console, line flags.Line) (exit.Status, error) {
	timeWords, words, err := o.splitOperands(line)
	if err != nil {
		return exit.Status{}, err
	}
	scripted := len(words) == 0
	if scripted {
		words = []string{"/bin/sh"}
	}
	parsed, err := job.Parse(o.settings, words)
	if err != nil {
		return exit.Status{}, err
	}
	now := parsed.StartTime()
	due, err := o.dueTime(timeWords, now, parsed.Zone)
	if err != nil {
		return exit.Status{}, err
	}
	d, err := parsed.Define(job.Context{Now: now, Start: due})
	if err != nil {
		return exit.Status{}, err
	}
	if parsed.DryRun {
		console.PrintDueTimes(d.Job(), now, "")
		return exit.Status{}, nil
	}
	if err := d.CheckProgram(); err != nil {
		return exit.Status{}, err
	}
	return o.store(console, d, now, scripted)
}

// splitOperands returns the words of the time, and those of the command.
func (o *options) splitOperands(line flags.Line) (timeWords, words []string, err error) {
	timeWords, rest := line.Operands, line.Rest
	needsTime := o.stamp == nil && o.mode != batchMode
	if len(timeWords) == 0 && needsTime { // at -- TIME
		after := flags.Operands(rest)
		end := slices.Index(after, "--")
		if end < 0 {
			end = len(after)
		}
		timeWords, rest = after[:end], after[end:]
	}
	words = flags.Operands(rest)
	switch {
	case len(rest) > 0 && len(words) == 0 && needsTime:
		err = problem.WithHint(errors.New("a command is missing after --"), "try every at 17:00 -- make, or leave out -- to give a script")
	case len(words) > 0 && o.file != nil:
		err = fmt.Errorf("-f cannot be used with a command: %q", words[0])
	}
	return timeWords, words, err
}

// dueTime returns the time of -t or of the words, or now if that has passed. zone
// is that of --tz, or nil.
func (o *options) dueTime(words []string, now time.Time, zone *time.Location) (due time.Time, err error) {
	if zone == nil {
		zone, err = job.OurZone()
		if err != nil {
			return due, err
		}
	}
	text := strings.Join(words, " ")
	const batchHint = "a batch job starts when the load allows; every at TIME runs one at a time of day"
	switch {
	case o.mode == batchMode && o.stamp != nil:
		err = problem.WithHint(errors.New("batch takes no time, and was given -t"), batchHint)
	case o.mode == batchMode && len(words) > 0:
		err = problem.WithHint(fmt.Errorf("batch takes no time, and was given %q", text), batchHint)
	case o.mode == batchMode:
		due = now
	case o.stamp != nil && len(words) > 0:
		err = problem.WithHint(fmt.Errorf("-t cannot be used with a time: %q", text), "a command goes after --")
	case o.stamp != nil:
		due, err = when.ParseStamp(*o.stamp, now, zone)
		if err != nil {
			err = fmt.Errorf("-t: %w", err)
		}
	case len(words) == 0:
		err = problem.WithHint(errors.New("a time is missing"), "try echo make | every at now + 5 minutes, or every at --help")
	default:
		due, err = when.ParseTime(text, now, zone)
	}
	if due.Before(now) {
		due = now
	}
	return due, err
}

// store submits the job, with a script in place of its command if it is scripted.
func (o *options) store(console *output.Console, d *job.Definition, now time.Time, scripted bool) (status exit.Status, err error) {
	queue := cmp.Or(o.queue, defaultQueue)
	var batch *spool.Batch
	if o.mode == batchMode {
		queue, batch = cmp.Or(o.queue, batchQueue), new(spool.Batch)
		batch.Load, err = detach.BatchLoad()
		if err != nil {
			return status, err
		}
	}
	due := d.FirstDue(now).Format(atLayout)
	if o.verbose {
		fmt.Fprintf(os.Stderr, "%s\n\n", due)
	}
	var mail *spool.Mail
	if o.mail {
		mail = arrangeMail(console)
	}
	submission := spool.Submission{Env: os.Environ()}
	if scripted {
		submission.Env = slices.DeleteFunc(submission.Env, isNotExported)
		submission.Script, err = o.readScript(console)
		if err != nil {
			return status, err
		}
	}

	return detach.Submit(console, func(s *detach.Submitter) error {
		r := s.NewRecord(d, now)
		r.Queue, r.Batch, r.Mail = queue, batch, mail
		if scripted {
			r.Script, r.Words = true, nil
			r.Name = spool.Text(o.scriptName(submission.Script))
		}
		submission.Record = r
		if err := s.Submit(submission); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "job %d at %s\n", r.ID, due)
		return nil
	})
}

func isNotExported(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return slices.Contains(notExported, name)
}

// arrangeMail returns nil, and warns, if no mail can be sent.
func arrangeMail(console *output.Console) *spool.Mail {
	for _, name := range []string{"sendmail", "/usr/sbin/sendmail", "/usr/lib/sendmail"} {
		if path, err := exec.LookPath(name); err == nil {
			return &spool.Mail{Sendmail: spool.Text(path), To: spool.Text(userName())}
		}
	}
	console.Warn(problem.WithHint(errors.New("-m: there is no sendmail, so no mail will be sent"), "every logs will show the output"))
	return nil
}
