package job

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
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
	// Known, if set, is asked once for each line, in order. A line that it
	// accepts is not read again: a time on it may have passed since.
	Known func(key string) bool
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
	file := &File{Name: o.FileName(), Lines: make([]Line, len(parsed.Entries))}
	defaults := o.defaultsDigest()
	for i := range parsed.Entries {
		entry, line := &parsed.Entries[i], &file.Lines[i]
		line.Source = Source{File: file.Name, Line: entry.Line, Key: lineKey(entry, defaults)}
		line.Reboot = entry.Cron == "@reboot"
		if c.Known == nil || !c.Known(line.Source.Key) {
			line.Definition, err = o.defineLine(entry, line.Source, c)
			if err != nil {
				parsed.Errors = append(parsed.Errors, jobfile.LineError{Line: entry.Line, Err: err})
			}
		}
		entry.Words = nil // a large file's words are a fifth of what its jobs need
	}
	if len(parsed.Errors) > 0 {
		return nil, listErrors(file.Name, parsed.Errors)
	}
	if parsed.MailTo > 0 {
		file.Warnings = append(file.Warnings, fmt.Errorf("%s:%d: MAILTO is set, but no mail is sent: output is printed here", file.Name, parsed.MailTo))
	}
	if len(file.Lines) == 0 {
		file.Warnings = append(file.Warnings, fmt.Errorf("%s has no jobs", file.Name))
	}
	return file, nil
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

// defaultsDigest covers the options that can change a line's job, in any order.
// Keys are stored, so neither it nor lineKey may ever change.
func (o *Options) defaultsDigest() uint64 {
	settings := o.Settings.Without("file", "detach", "dry-run", "now")
	slices.SortStableFunc(settings, func(a, b flags.Setting) int { return cmp.Compare(a.Name, b.Name) })
	digest := xxhash.New()
	for _, setting := range settings {
		_, _ = digest.WriteString(setting.Name + "=" + setting.Value + "\x00") // a hash never fails
	}
	return digest.Sum64()
}

func lineKey(entry *jobfile.Entry, defaults uint64) string {
	return strconv.FormatUint(xxhash.Sum64(fmt.Appendf(nil, "%x %x %s", defaults, entry.EnvSum, entry.Text)), 16)
}

func listErrors(name string, bad []jobfile.LineError) problem.List {
	slices.SortStableFunc(bad, func(a, b jobfile.LineError) int { return a.Line - b.Line })
	var list problem.List
	for _, line := range bad[:min(len(bad), shownErrors)] {
		list = append(list, fmt.Errorf("%s:%d: %w", name, line.Line, line.Err))
	}
	if len(bad) > shownErrors {
		list = append(list, fmt.Errorf("%s: and %s", name, output.Plural(len(bad)-shownErrors, "more error")))
	}
	return list
}

func (o *Options) defineLine(entry *jobfile.Entry, source Source, c FileContext) (*Definition, error) {
	context := Context{Now: c.Now, Source: source, Env: entry.Env, Zone: func() (*time.Location, error) { return o.lineZone(entry) }}
	settings, words := flags.Settings{{Name: "cron", Value: entry.Cron}}, []string{entry.Command}
	switch {
	case entry.Words != nil && c.IsCommand(entry.Words[0]):
		return nil, problem.WithHint(fmt.Errorf("every %s cannot be used in a job file", entry.Words[0]),
			"give a schedule and a command, as in: every --at 17:00 ./report")
	case entry.Words != nil:
		line, err := Split(&Table, entry.Words)
		if err != nil {
			return nil, err
		}
		settings, words = line.Settings, line.Args()
	case entry.Cron == "@reboot":
		settings = flags.Settings{{Name: "after", Value: "0"}}
	}
	if entry.Words == nil && entry.Shell != "" {
		settings = append(settings, flags.Setting{Name: "shell", Value: flags.Quote(entry.Shell), Label: "SHELL"})
	}
	options, err := o.forLine(settings, words)
	if err != nil {
		return nil, err
	}
	return options.Define(context)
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
