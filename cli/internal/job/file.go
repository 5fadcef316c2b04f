package job

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/jobfile"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

// A File is the jobs of --file, read and checked.
type File struct {
	// Name is what to call the file in a message.
	Name string
	// Lines are the file's jobs, in order.
	Lines []Line
	// Warnings are for the caller to print.
	Warnings []error
}

// A Line is one job of a file.
type Line struct {
	Source Source
	// Definition is nil for a line that the caller already has.
	Definition *Definition
	// Reboot says that it is an @reboot line.
	Reboot bool
}

// A FileContext is what [Options.LoadFile] needs beside the options.
type FileContext struct {
	Now time.Time
	// IsCommand reports whether a word names a subcommand, which a line cannot use.
	IsCommand func(word string) bool
	// Exported is for jobs that another scheduler will run. Their lines are split
	// as by [SplitAsDryRun].
	Exported bool
	// InContainer says that the programs are not this machine's. A missing one gets
	// a warning only if it looks like an extra field.
	InContainer bool
	// Known, if set, is asked once for each line, in order. A line that it
	// accepts gets no Definition and no error: a time on it may have passed since.
	Known func(key string) bool
	// Take, if set, is given each good line, and [File.Lines] stays empty. It is for
	// a caller that needs little of each job. A later line may still be bad.
	Take func(Line)
}

// shownErrors is how many of a file's bad lines are reported.
const shownErrors = 50

// LoadFile reads and checks the whole of --file, with the other options as each
// line's defaults. Bad lines give a [problem.List].
func (o *Options) LoadFile(c FileContext) (*File, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	parsed, err := o.readFile()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", o.FileName(), problem.Cause(err))
	}
	loader := fileLoader{options: o, context: c, defaults: o.defaultsDigest(), calendars: when.Calendars{}}
	if parsed.MailTo > 0 {
		loader.warn(parsed.MailTo, o.mailWarning(c))
	}
	for _, warning := range parsed.Warnings {
		loader.warn(warning.Line, warning.Err)
	}
	file := &File{Name: o.FileName()}
	take := c.Take
	if take == nil {
		file.Lines = make([]Line, 0, len(parsed.Entries))
		take = func(line Line) { file.Lines = append(file.Lines, line) }
	}
	for i := range parsed.Entries {
		entry := &parsed.Entries[i]
		if line, err := loader.loadLine(entry); err != nil {
			parsed.Errors = append(parsed.Errors, jobfile.LineError{Line: entry.Line, Err: err})
		} else {
			take(line)
		}
		entry.Words = nil // a large file's words are a fifth of what its jobs need
	}
	if len(parsed.Errors) > 0 {
		return nil, listErrors(file.Name, parsed.Errors)
	}
	file.Warnings = loader.list(file.Name)
	if len(parsed.Entries) == 0 {
		file.Warnings = append(file.Warnings, fmt.Errorf("%s has no jobs", file.Name))
	}
	return file, nil
}

func (o *Options) mailWarning(c FileContext) error {
	instead := "output is printed here"
	if o.Detach || c.Exported {
		instead = "output goes to each job's log"
	}
	return errors.New("MAILTO is set, but no mail is sent: " + instead)
}

// FileName returns what to call --file in a message.
func (o *Options) FileName() string {
	if o.File == "-" {
		return "stdin"
	}
	return o.File
}

func (o *Options) readFile() (*jobfile.File, error) {
	if o.File == "-" {
		return jobfile.Parse(os.Stdin)
	}
	source, err := os.Open(o.File)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return jobfile.Parse(source)
}

// FileDefaults returns the options that can change a line's job, sorted by name.
func (o *Options) FileDefaults() flags.Settings {
	settings := o.Settings.Without("file", "detach", "dry-run", "now", "no-prefix")
	slices.SortStableFunc(settings, func(a, b flags.Setting) int { return cmp.Compare(a.Name, b.Name) })
	return settings
}

// defaultsDigest is part of each line's key. Keys are stored, so neither it nor
// lineKey may ever change.
func (o *Options) defaultsDigest() uint64 {
	digest := xxhash.New()
	for _, setting := range o.FileDefaults() {
		_, _ = digest.WriteString(setting.Name + "=" + setting.Value + "\x00") // a hash never fails
	}
	return digest.Sum64()
}

// lineKey includes the user column, since the same text has one or not depending
// on the machine's accounts and programs.
func lineKey(entry *jobfile.Entry, defaults uint64, user string) string {
	text := fmt.Appendf(nil, "%x %x %s", defaults, entry.EnvSum, entry.Text)
	if user != "" {
		text = append(text, "\x00"+user...)
	}
	return strconv.FormatUint(xxhash.Sum64(text), 16)
}

func listErrors(file string, bad []jobfile.LineError) problem.List {
	list := withPlaces(file, bad)
	if more := len(list) - shownErrors; more > 0 {
		list = append(list[:shownErrors], fmt.Errorf("%s: and %s", file, output.Plural(more, "more error")))
	}
	return list
}

// withPlaces returns errors in file order, each with FILE:LINE before it.
func withPlaces(file string, lines []jobfile.LineError) []error {
	slices.SortStableFunc(lines, func(a, b jobfile.LineError) int { return a.Line - b.Line })
	var list []error
	for _, line := range lines {
		list = append(list, fmt.Errorf("%s:%d: %w", file, line.Line, line.Err))
	}
	return list
}

// A fileLoader turns the entries of one file into lines.
type fileLoader struct {
	fileChecker
	options  *Options
	context  FileContext
	defaults uint64 // the digest of options

	calendars   when.Calendars
	lineOptions Options // of the line being loaded
}

func (l *fileLoader) loadLine(entry *jobfile.Entry) (Line, error) {
	l.programs.usePath(entry.Path)
	user, isOtherUser := l.dropUserColumn(entry)
	if isOtherUser && !l.context.Exported { // export refuses the job
		l.warn(entry.Line, problem.WithHint(fmt.Errorf("every cannot change user to %q, so this job will fail", user),
			fmt.Sprintf("run every as %s, or begin the command with sudo -u %[1]s; to run it as yourself, remove the user column", user)))
	}
	line := Line{
		Source: Source{File: l.options.FileName(), Line: entry.Line, Key: lineKey(entry, l.defaults, user)},
		Reboot: entry.Cron == "@reboot",
	}
	settings, words, err := l.splitLine(entry)
	if err == nil && !isOtherUser && (!l.context.InContainer || entry.ExtraField() != nil) {
		l.checkProgram(entry, l.asRun(settings, words))
	}
	if l.context.Known != nil && l.context.Known(line.Source.Key) {
		return line, nil
	}
	if err != nil {
		return line, err
	}
	settings, err = l.options.lineSettings(settings, words)
	if err != nil {
		return line, err
	}
	if err := l.lineOptions.parse(settings, words); err != nil {
		return line, err
	}
	context := Context{
		Now: l.context.Now, Source: line.Source, Env: entry.Env, calendars: l.calendars,
		Zone: func() (*time.Location, error) { return l.options.lineZone(entry) },
	}
	if isOtherUser {
		context.User = user
	}
	line.Definition, err = l.lineOptions.Define(context)
	if err != nil {
		return line, err
	}
	for _, warning := range line.Definition.Warnings {
		l.warn(entry.Line, warning)
	}
	return line, nil
}

// splitLine returns the line's own options, and its command.
func (l *fileLoader) splitLine(entry *jobfile.Entry) (flags.Settings, []string, error) {
	if entry.Words == nil {
		settings := flags.Settings{{Name: "cron", Value: entry.Cron}}
		if entry.Cron == "@reboot" {
			settings = flags.Settings{{Name: "after", Value: "0"}}
		}
		if entry.Shell != "" {
			settings = append(settings, flags.Setting{Name: "shell", Value: flags.Quote(entry.Shell), Label: "SHELL"})
		}
		return settings, []string{entry.Command}, nil
	}
	if l.context.IsCommand(entry.Words[0]) {
		return nil, nil, problem.WithHint(fmt.Errorf("every %s cannot be used in a job file", entry.Words[0]),
			"give a schedule and a command, as in: every --at 17:00 ./report")
	}
	dryRun := l.options.DryRun || l.context.Exported
	line, err := splitter{scan: Table.Scan, programs: &l.programs, dryRun: dryRun}.split(entry.Words)
	return line.Settings, line.Args(), err
}

// asRun returns a line's command as it will be run: --shell joins the words.
func (l *fileLoader) asRun(own flags.Settings, words []string) []string {
	if len(words) > 1 && (own.Has("shell") || l.options.Settings.Has("shell")) {
		return []string{strings.Join(words, " ")}
	}
	return words
}

// lineZone returns the zone of a line that names none. As in cron, TZ does not
// move a crontab line.
func (o *Options) lineZone(entry *jobfile.Entry) (*time.Location, error) {
	if zone := cmp.Or(entry.Zone, o.Zone); zone != nil {
		return zone, nil
	}
	if entry.Words == nil || entry.TZ == "" {
		return OurZone()
	}
	return when.DefaultZone(entry.TZ, true)
}
