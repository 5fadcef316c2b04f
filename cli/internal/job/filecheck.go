package job

import (
	"fmt"
	"os"
	"slices"

	"github.com/every/every/cli/internal/jobfile"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
)

// The most that loading a file warns of: missing programs, and all the rest.
const (
	shownMissingPrograms = 10
	shownWarnings        = 50
)

// A fileChecker holds a job file's commands against this machine's programs and
// accounts, and gathers the file's warnings.
type fileChecker struct {
	programs programFinder
	accounts jobfile.Accounts

	warnings     []jobfile.LineError
	otherCount   int      // of the warnings that are not about a missing program
	missingNames []string // one more than is shown, if there are more
}

func (c *fileChecker) warn(line int, warning error) {
	c.otherCount++
	if c.otherCount <= shownWarnings {
		c.warnings = append(c.warnings, jobfile.LineError{Line: line, Err: warning})
	}
}

// dropUserColumn takes the user column out of a crontab line's command, if it has
// one. It returns the column, and whether that is an account other than ours.
func (c *fileChecker) dropUserColumn(entry *jobfile.Entry) (user string, isOther bool) {
	user, command, ok := entry.CutUser()
	if !ok || !c.accounts.MayHave(user) || c.programs.canRun([]string{user}) {
		return "", false
	}
	uid, ok := c.accounts.Lookup(user)
	if !ok {
		return "", false
	}
	entry.Command = command
	return user, uid != os.Geteuid()
}

// checkProgram warns if the command of entry, which is words, begins with a
// program that cannot be found.
func (c *fileChecker) checkProgram(entry *jobfile.Entry, words []string) {
	extraField := entry.ExtraField()
	if extraField == nil && len(c.missingNames) > shownMissingPrograms {
		return
	}
	name, missing := c.programs.missingProgram(words)
	switch {
	case !missing:
	case extraField != nil:
		c.warn(entry.Line, extraField)
	case !slices.Contains(c.missingNames, name):
		c.missingNames = append(c.missingNames, name)
		if len(c.missingNames) <= shownMissingPrograms {
			c.warnings = append(c.warnings, jobfile.LineError{Line: entry.Line, Err: missingProgramWarning(entry, name)})
		}
	}
}

func missingProgramWarning(entry *jobfile.Entry, name string) error {
	if user, command, ok := entry.CutUser(); ok && command[0] != '-' {
		return problem.WithHint(fmt.Errorf("%.200q: command not found; it could be a user column", name),
			fmt.Sprintf("if %s is meant for a user, remove it: jobs run as whoever runs every", user))
	}
	return fmt.Errorf("%.200q: command not found", name)
}

// list returns the warnings in file order, each with its place.
func (c *fileChecker) list(file string) []error {
	list := withPlaces(file, c.warnings)
	if len(c.missingNames) > shownMissingPrograms {
		list = append(list, fmt.Errorf("%s: more programs are missing than those %d", file, shownMissingPrograms))
	}
	if more := c.otherCount - shownWarnings; more > 0 {
		list = append(list, fmt.Errorf("%s: and %s", file, output.Plural(more, "more warning")))
	}
	return list
}
