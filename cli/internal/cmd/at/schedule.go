package at

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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

const (
	// atLayout is how at(1) writes a time.
	atLayout = time.ANSIC
	// longestScript is the most that a script may hold.
	longestScript = 16 << 20
)

// notExported are the variables that at(1) keeps from a script.
var notExported = []string{"BASH_VERSINFO", "DISPLAY", "EUID", "GROUPS", "PPID", "SHELLOPTS", "TERM", "UID", "_"}

// schedule stores the job that at's arguments describe.
func (a *options) schedule(console *output.Console, operands, rest []string) (exit.Status, error) {
	words := flags.Operands(rest)
	if len(operands) == 0 && a.stamp == nil { // at -- TIME
		end := slices.Index(words, "--")
		if end < 0 {
			end = len(words)
		}
		operands, rest = words[:end], words[end:]
		words = flags.Operands(rest)
	}
	switch {
	case len(rest) > 0 && len(words) == 0 && a.stamp == nil:
		return exit.Status{}, problem.WithHint(errors.New("a command is missing after --"), "try every at 17:00 -- make, or leave out -- to give a script")
	case len(words) > 0 && a.file != nil:
		return exit.Status{}, fmt.Errorf("-f cannot be used with a command: %q", words[0])
	}
	scripted := len(words) == 0
	if scripted {
		words = []string{"/bin/sh"}
	}
	o, err := job.Parse(a.settings, words)
	if err != nil {
		return exit.Status{}, err
	}
	now := o.StartTime()
	due, err := a.dueTime(o, operands, now)
	if err != nil {
		return exit.Status{}, err
	}
	d, err := o.Define(job.Context{Now: now, Start: due})
	if err != nil {
		return exit.Status{}, err
	}
	if o.DryRun {
		console.PrintDueTimes(d.Job(), now, "")
		return exit.Status{}, nil
	}
	if err := d.CheckProgram(); err != nil {
		return exit.Status{}, err
	}
	r := spool.NewRecord(d, now)
	r.Queue = cmp.Or(a.queue, "a")
	if a.verbose {
		fmt.Fprintf(os.Stderr, "%s\n\n", r.Due.Format(atLayout))
	}
	if a.mail {
		r.Mail = arrangeMail(console)
	}
	env, script := os.Environ(), []byte(nil)
	if scripted {
		if script, err = a.readScript(console); err != nil {
			return exit.Status{}, err
		}
		r.Script, r.Words, r.Name = true, nil, spool.Text(a.scriptName(script))
		env = slices.DeleteFunc(env, func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return slices.Contains(notExported, name)
		})
	}
	sig, err := detach.Submit(r, env, script, func() { fmt.Fprintf(os.Stderr, "job %d at %s\n", r.ID, r.Due.Format(atLayout)) })
	return exit.Status{Signal: sig}, err
}

// dueTime returns the time of -t or of the words, or now if that has passed.
func (a *options) dueTime(o *job.Options, words []string, now time.Time) (due time.Time, err error) {
	zone := o.Zone
	if zone == nil {
		if zone, err = job.OurZone(); err != nil {
			return due, err
		}
	}
	switch {
	case a.stamp != nil && len(words) > 0:
		err = problem.WithHint(fmt.Errorf("-t cannot be used with a time: %q", strings.Join(words, " ")), "a command goes after --")
	case a.stamp != nil:
		if due, err = when.ParseStamp(*a.stamp, now, zone); err != nil {
			err = fmt.Errorf("-t: %w", err)
		}
	case len(words) == 0:
		err = problem.WithHint(errors.New("a time is missing"), "try echo make | every at now + 5 minutes, or every at --help")
	default:
		due, err = when.ParseTime(strings.Join(words, " "), now, zone)
	}
	if due.Before(now) {
		due = now
	}
	return due, err
}

func (a *options) readScript(console *output.Console) (script []byte, err error) {
	source, name := os.Stdin, "stdin"
	if a.file != nil {
		name = fmt.Sprintf("%q", *a.file)
		if source, err = os.Open(*a.file); err == nil {
			defer source.Close()
		}
	}
	if err == nil {
		var input io.Reader = source
		if output.IsTerminal(source) {
			console.Say("type the commands for /bin/sh, then Ctrl-D")
			input = bufio.NewReader(prompted{source}) // so that a read takes a whole line
		}
		script, err = io.ReadAll(io.LimitReader(input, longestScript+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	script = bytes.TrimPrefix(script, []byte("\ufeff"))
	firstLine, _, _ := bytes.Cut(script, []byte("\n"))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the script from %s: %w", name, err)
	case len(script) > longestScript:
		return nil, problem.WithHint(fmt.Errorf("the script from %s is over %s", name, when.FormatSize(longestScript)),
			"have a short script run the long one")
	case bytes.HasSuffix(firstLine, []byte("\r")):
		return nil, problem.WithHint(fmt.Errorf("the script from %s has CRLF line ends, which sh would misread", name),
			`pipe it through tr -d '\r'`)
	}
	return script, nil
}

// prompted reads lines from a terminal, with at's prompt before each.
type prompted struct{ terminal io.Reader }

func (p prompted) Read(line []byte) (int, error) {
	fmt.Fprint(os.Stderr, "at> ")
	n, err := p.terminal.Read(line)
	if errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, "<EOT>")
	}
	return n, err
}

// scriptName returns the name of the script's file, or of its first program.
func (a *options) scriptName(script []byte) string {
	if a.file != nil {
		return filepath.Base(*a.file)
	}
	for lines := bufio.NewScanner(bytes.NewReader(script)); lines.Scan(); {
		if line := strings.TrimSpace(lines.Text()); line != "" && line[0] != '#' {
			return job.ProgramName([]string{line})
		}
	}
	return "sh"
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
