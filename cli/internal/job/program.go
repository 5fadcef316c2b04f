package job

import (
	"errors"
	"os"
	"strings"

	"github.com/every/every/runner"
)

// A programFinder says which programs cannot be found. It looks for each once.
// The zero value looks in our own PATH.
type programFinder struct {
	path    string // a job file's "PATH=...", or ""
	results map[programName]bool
}

type programName struct {
	name string
	// inShell says that a shell reads the name, which may then be a builtin.
	inShell bool
}

// usePath makes f look where a job file's "PATH=..." says, or with "" in our PATH.
func (f *programFinder) usePath(setting string) {
	if setting != f.path {
		f.path, f.results = setting, nil
	}
}

// canRun reports whether words are a command, and its program is not known to
// be missing.
func (f *programFinder) canRun(words []string) bool {
	_, missing := f.missingProgram(words)
	return len(words) > 0 && !missing
}

// missingProgram returns the program that a command begins with, if that cannot
// be found. In a line for the shell, only a plain first word is looked for.
func (f *programFinder) missingProgram(words []string) (name string, missing bool) {
	switch {
	case len(words) == 0:
		return "", false
	case len(words) > 1:
		return words[0], f.isMissing(programName{name: words[0]})
	}
	line := words[0]
	name, ok := plainFirstWord(line)
	if !ok || !f.isMissing(programName{name: name, inShell: true}) {
		return name, false
	}
	// The whole line may be the name of a file, with blanks in it.
	return name, name == line || f.isMissing(programName{name: line})
}

// plainFirstWord returns the first word of a shell line, if a shell would take
// it as it stands for the name of a command.
func plainFirstWord(line string) (string, bool) {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:,./@#"
	line = strings.TrimLeft(line, " \t")
	rest := strings.TrimLeft(line, plain)
	word := line[:len(line)-len(rest)]
	ends := rest == "" || strings.ContainsAny(rest[:1], " \t\n;|&")
	definesFunction := strings.HasPrefix(strings.TrimLeft(rest, " \t"), "(")
	return word, word != "" && word[0] != '#' && ends && !definesFunction
}

func (f *programFinder) isMissing(program programName) bool {
	if missing, known := f.results[program]; known {
		return missing
	}
	// One word is a line for the shell, and several are not.
	command := runner.Command{Words: []string{program.name}, Env: []string{}}
	if !program.inShell {
		command.Words = append(command.Words, "")
	}
	if f.path != "" {
		command.Env = []string{f.path}
	} else if path, ok := os.LookupEnv("PATH"); ok {
		command.Env = []string{"PATH=" + path}
	}
	failure, failed := errors.AsType[*runner.StartError](command.Check())
	missing := failed && failure.Status() == runner.StatusNotFound
	if f.results == nil {
		f.results = map[programName]bool{}
	}
	f.results[program] = missing
	return missing
}
