package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/jobfile"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// A jobFile is the jobs of --file.
type jobFile struct {
	console  *output.Console
	defaults *spec.Spec
	jobs     []*fileJob // in file order
	toldMail bool
}

type fileJob struct {
	key  lineKey
	line int
	// timed says that the line names a time, which is worth announcing.
	timed, atStartUp bool

	job    *runner.Job
	format *output.Format // until the job is started
	member *member        // from then on
	handle *runner.Handle
}

// A lineKey is two digests, the same for two lines that mean the same job.
type lineKey struct{ text, settings uint64 }

// shownErrors is how many of a file's bad lines are printed.
const shownErrors = 50

// runFile is every --file.
func runFile(console *output.Console, s *spec.Spec) exit {
	if err := s.Check(); err != nil {
		return fail(console, err)
	}
	f := &jobFile{console: console, defaults: s}
	if s.DryRun {
		return f.dryRun()
	}
	session, err := newSession(console, s)
	if err != nil {
		return fail(console, err)
	}
	defer session.close()
	now := time.Now()
	jobs, err := meanwhile(session, func() ([]*fileJob, error) { return f.loadAndAnnounce(now) })
	var in *input
	if err == nil && session.signal == 0 {
		in, err = openInput(session, s, false, false)
	}
	if err == nil && session.signal == 0 {
		err = f.start(session, in, jobs, true)
	}
	if err != nil || session.signal != 0 {
		return session.failed(err)
	}
	f.reloadOnRequest(session, in)
	return session.wait(f.status)
}

func (f *jobFile) name() string {
	if f.defaults.File == "-" {
		return "stdin"
	}
	return f.defaults.File
}

func (f *jobFile) dryRun() exit {
	now := startTime(f.defaults)
	jobs, err := f.load(now)
	if err != nil {
		return fail(f.console, err)
	}
	for _, j := range jobs {
		printDueTimes(f.console, j.job, now, fmt.Sprintf(": %s (line %d)", output.Sanitize(j.format.Name), j.line))
	}
	return exit{}
}

func (f *jobFile) read() (file *jobfile.File, err error) {
	source := os.Stdin
	if f.defaults.File != "-" {
		if source, err = os.Open(f.defaults.File); err == nil {
			defer source.Close()
		}
	}
	if err == nil {
		file, err = jobfile.Parse(source)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.name(), err)
	}
	return file, nil
}

// load reads and checks the whole file. For a line that has not changed, it
// returns the job that we already have. It prints all errors but the last,
// which it returns.
func (f *jobFile) load(now time.Time) ([]*fileJob, error) {
	file, err := f.read()
	if err != nil {
		return nil, err
	}
	known := map[lineKey][]*fileJob{}
	for _, j := range f.jobs {
		known[j.key] = append(known[j.key], j)
	}
	jobs := make([]*fileJob, 0, len(file.Entries))
	for i := range file.Entries {
		entry := &file.Entries[i]
		key := lineKey{xxhash.Sum64String(entry.Text), entry.EnvSum}
		if same := known[key]; len(same) > 0 {
			jobs, known[key] = append(jobs, same[0]), same[1:]
		} else if j, err := f.build(entry, now); err != nil {
			file.Errors = append(file.Errors, jobfile.LineError{Line: entry.Line, Err: err})
		} else {
			j.key = key
			jobs = append(jobs, j)
		}
		entry.Words = nil // a large file's words are a fifth of what its jobs need
	}
	if len(file.Errors) > 0 {
		return nil, f.report(file.Errors)
	}
	if file.MailTo > 0 && !f.toldMail {
		f.toldMail = true
		f.console.Warn(fmt.Errorf("%s:%d: MAILTO is set, but no mail is sent: output is printed here", f.name(), file.MailTo))
	}
	if len(jobs) == 0 {
		f.console.Warn(fmt.Errorf("%s has no jobs", f.name()))
	}
	return jobs, nil
}

func (f *jobFile) report(bad []jobfile.LineError) error {
	slices.SortStableFunc(bad, func(a, b jobfile.LineError) int { return a.Line - b.Line })
	var err error
	for i, line := range bad {
		if err != nil {
			f.console.Error(err)
		}
		if i == shownErrors {
			return fmt.Errorf("%s: and %s", f.name(), output.Plural(len(bad)-i, "more error"))
		}
		err = fmt.Errorf("%s:%d: %w", f.name(), line.Line, line.Err)
	}
	return err
}

// build makes the job of one line.
func (f *jobFile) build(entry *jobfile.Entry, now time.Time) (*fileJob, error) {
	settings, words := []flags.Setting{{Name: "cron", Value: entry.Cron}}, []string{entry.Command}
	var err error
	switch {
	case entry.Words != nil:
		if subcommand(entry.Words[0]) != nil {
			return nil, problem.WithHint(fmt.Errorf("every %s cannot be used in a job file", entry.Words[0]),
				"give a schedule and a command, as in: every --at 17:00 ./report")
		}
		if settings, words, err = spec.Split(entry.Words); err != nil {
			return nil, err
		}
	case entry.Cron == "@reboot":
		settings = []flags.Setting{{Name: "after", Value: "0"}}
	}
	s, err := f.defaults.Line(settings, slices.Clone(words)) // lets go of the options
	if err != nil {
		return nil, err
	}
	job, err := s.Job(now, func() (*time.Location, error) { return f.zone(entry) })
	if err != nil {
		return nil, err
	}
	if job.Command.Settings = entry.Env; entry.Words == nil && entry.Shell != "" {
		job.Command.Shell = []string{entry.Shell}
	}
	s.Format.Named = true
	return &fileJob{
		line: entry.Line, timed: s.Has("at", "until"), atStartUp: entry.Cron == "@reboot",
		job: job, format: new(s.Format),
	}, nil
}

// zone returns the zone of a line that names none. As in cron, TZ does not move
// a crontab line.
func (f *jobFile) zone(entry *jobfile.Entry) (*time.Location, error) {
	if zone := cmp.Or(entry.Zone, f.defaults.Zone); zone != nil {
		return zone, nil
	}
	if entry.Words == nil || entry.TZ == "" {
		return spec.OurZone()
	}
	return when.DefaultZone(entry.TZ, true)
}

// loadAndAnnounce also says when the first of the new jobs runs, and what the
// times on their lines came to.
func (f *jobFile) loadAndAnnounce(now time.Time) ([]*fileJob, error) {
	jobs, err := f.load(now)
	fresh := slices.DeleteFunc(slices.Clone(jobs), func(j *fileJob) bool { return j.member != nil })
	var first *fileJob
	var soonest time.Time
	for _, j := range fresh {
		for due := range j.job.Preview(now) {
			if first == nil || due.Before(soonest) {
				first, soonest = j, due
			}
			break
		}
	}
	for _, j := range fresh {
		if j.timed || j == first {
			output.NewPrinter(f.console, *j.format, j.job).Announce(now)
		}
	}
	return jobs, err
}

// start makes jobs the file's jobs: it adds the new, and cancels those that are gone.
func (f *jobFile) start(session *session, in *input, jobs []*fileJob, startUp bool) error {
	var fresh []*fileJob
	var added []*runner.Job
	kept := map[*fileJob]bool{}
	for _, j := range jobs {
		if j.member != nil {
			kept[j] = true
			continue
		}
		j.member, j.format = session.member(j.job, *j.format, in), nil
		if startUp || !j.atStartUp {
			fresh, added = append(fresh, j), append(added, j.job)
		}
	}
	for _, j := range f.jobs {
		if !kept[j] && j.handle != nil {
			j.handle.Cancel()
		}
	}
	f.jobs = jobs
	handles, err := session.add(added...)
	for i, handle := range handles {
		fresh[i].handle = handle
	}
	for i, j := range jobs {
		if !startUp && j.handle != nil {
			j.handle.SetRank(uint64(i))
		}
	}
	return err
}

// status returns that of the first job that failed.
func (f *jobFile) status() int {
	for _, j := range f.jobs {
		if j.member.status != 0 {
			return j.member.status
		}
	}
	return 0
}
