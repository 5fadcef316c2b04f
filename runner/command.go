package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/every/every/runner/internal/proc"
)

// A Command is what a job runs.
type Command struct {
	// Words is a program and its arguments. A single word is a command line, and
	// means what /bin/sh would make of it, unless it names an executable file.
	Words []string
	// Shell, if set, is a program and arguments that get "-c" and the joined Words.
	Shell []string
	// Dir is the working directory; "" means ours.
	Dir string
	// Env is the environment; nil means ours. Settings are laid over it.
	Env, Settings []string
	// LoadEnv, if set, is called in place of reading Env. A [Runner] calls it
	// once, after the first [Observer.Starting].
	LoadEnv func() []string
	// Umask, if not nil, replaces ours.
	Umask *int
	// Nice, if not nil, replaces our niceness.
	Nice *int
	// Limits replace our soft resource limits. Where the system allows neither
	// these nor Nice, the command gets the nearest that it does.
	Limits []Limit
	// Refusal, if not nil, is why the command must not be started. Each run fails
	// with it, and with [StatusCannotRun]; hooks still run.
	Refusal error
}

// A Limit is a soft limit, as setrlimit(2) takes it.
type Limit struct {
	// Resource is one of the system's RLIMIT_ constants.
	Resource int
	Soft     uint64
}

// A StartError says why a program could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot run %q: %v", e.Program, e.Err) }

func (e *StartError) Unwrap() error { return e.Err }

// Status returns [StatusNotFound] or [StatusCannotRun], or [StatusError] if the
// system had no room for a process.
func (e *StartError) Status() int {
	switch {
	case errors.Is(e.Err, proc.ErrNotFound):
		return StatusNotFound
	case proc.IsShortage(e.Err):
		return StatusError
	}
	return StatusCannotRun
}

// Check returns a [*StartError] if the program cannot be found or run. What a
// shell would run is not looked into.
func (c *Command) Check() error {
	_, _, err := c.Resolve()
	return err
}

// Resolve returns the file that a run would execute now, and its arguments from
// the program's name on. A file that is not absolute is relative to Dir. The error
// is that of [Command.Check].
func (c *Command) Resolve() (file string, args []string, err error) {
	return c.resolve(c.environment())
}

func (c *Command) environment() []string {
	env := c.Env
	if c.LoadEnv != nil {
		env = c.LoadEnv()
	}
	if env == nil {
		env = os.Environ()
	}
	return withSettings(env, c.Settings)
}

func (c *Command) checkDir() error {
	if c.Dir == "" {
		return nil
	}
	_, err := os.Stat(c.Dir + "/.")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot enter the working directory %q: %w", c.Dir, failure.Err)
	}
	return nil
}

// defaultPath is searched when there is no PATH.
const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// resolve returns the file to execute and its arguments.
func (c *Command) resolve(env []string) (file string, args []string, err error) {
	if c.Refusal != nil {
		return "", nil, &StartError{c.Words[0], c.Refusal}
	}
	path := defaultPath
	for _, setting := range env {
		if value, ok := strings.CutPrefix(setting, "PATH="); ok {
			path = value
		}
	}
	args = c.Words
	if len(c.Shell) > 0 {
		args = append(slices.Clip(c.Shell), "-c", strings.Join(c.Words, " "))
	} else if len(args) == 1 && !c.namesFile(args[0], path) {
		line := args[0]
		args = splitPlain(line)
		if args == nil {
			return proc.Shell, []string{"sh", "-c", line}, nil
		}
	}
	file, err = proc.Find(args[0], path, c.Dir)
	if err == nil {
		err = proc.CheckInterpreter(file, c.Dir)
	}
	if err != nil {
		return "", nil, &StartError{args[0], err}
	}
	return file, args, nil
}

func (c *Command) namesFile(word, path string) bool {
	if isShellWord(word) {
		return false
	}
	_, err := proc.Find(word, path, c.Dir)
	return err == nil || errors.Is(err, proc.ErrNotExecutable)
}

// splitPlain returns the words of a line that needs no shell, and otherwise nil.
// Outside this alphabet go-shellwords and sh disagree.
func splitPlain(line string) []string {
	if strings.ContainsFunc(line, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(" \t'\"_-+=:,./@%", r)
	}) {
		return nil
	}
	words, err := shellwords.Parse(line)
	if err != nil || len(words) == 0 || words[0] == "" || strings.ContainsAny(words[0], "=%") || isShellWord(words[0]) {
		return nil
	}
	return words
}

// shellWords are the keywords and builtins of the shells that serve as /bin/sh.
const shellWords = " . : [ alias bg bind break builtin caller case cd chdir command compgen complete compopt" +
	" continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg" +
	" fi for function getopts hash help history if in jobid jobs kill let local logout mapfile popd printf" +
	" pushd pwd read readarray readonly return select set setvar shift shopt source suspend test then time" +
	" times trap true type typeset ulimit umask unalias unset until wait while "

func isShellWord(word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(shellWords, " "+word+" ")
}
