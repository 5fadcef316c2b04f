package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

const cronHint = "use --cron, as in: every --cron '0 9 * * *' COMMAND"

func isDuration(text string) bool {
	_, err := when.ParseDuration(text)
	return err == nil
}

func isTime(text string) bool {
	_, err := when.ParseTime(text, time.Now(), time.UTC)
	return err == nil
}

func isCron(text string) bool {
	_, err := when.ParseCron(text, time.UTC)
	return err == nil
}

func isCalendarWord(word string) bool {
	calendar := strings.Fields("monday tuesday wednesday thursday friday saturday sunday weekday weekend month year morning night" +
		" hourly daily nightly weekly monthly yearly")
	return slices.Contains(calendar, strings.TrimSuffix(strings.ToLower(word), "s"))
}

// checkFirstOperand refuses a word that stands where the interval would, and is
// some other schedule or the rest of one. s holds the options before it.
func (s *Spec) checkFirstOperand(word string) error {
	if n := len(s.Settings); n > 0 && s.Settings[n-1].Name == "cron" {
		if expr := s.Settings[n-1].Value; !strings.ContainsAny(expr, " \t") && !isCron(expr) && (looksNumeric(expr) || looksNumeric(word)) {
			return problem.WithHint(fmt.Errorf("--cron: invalid cron expression %q: it is only one field", expr),
				"quote the whole expression, as in: every --cron '0 9 * * *' COMMAND")
		}
	}
	if s.Has(scheduling...) || isDuration(word) {
		return nil
	}
	switch {
	case strings.ContainsAny(word, " @") && isCron(word):
		return problem.WithHint(fmt.Errorf("%q is a calendar, not an interval", word),
			"write every --cron "+Quote([]string{word})+" COMMAND")
	case looksNumeric(word) && word[0] != '+' && isTime(word):
		return problem.WithHint(fmt.Errorf("%q is a time, not an interval", word),
			"for one run, write every --at "+Quote([]string{word})+" COMMAND; to repeat it, use --cron")
	}
	return nil
}

// missingSchedule explains that the words are only a command.
func missingSchedule(words []string) error {
	if len(words) == 0 {
		return problem.WithHint(errors.New("a schedule and a command are missing"), "try every 2s date, or every --help")
	}
	err := fmt.Errorf("a schedule is missing before %q", words[0])
	switch {
	case words[0] == "help", words[0] == "version":
		return problem.WithHint(err, "did you mean every --"+words[0]+"?")
	case isCalendarWord(words[0]):
		return problem.WithHint(err, cronHint)
	}
	return problem.WithHint(err, "give an interval, --after, --at or --cron, as in: every 2s "+Quote(words))
}

// ExplainProgram adds a hint to the error of a program that was not found, if
// the word does not seem to have been meant for a program's name.
func (s *Spec) ExplainProgram(err error) error {
	failure, ok := errors.AsType[*runner.StartError](err)
	if !ok || failure.Status() != runner.StatusNotFound || failure.Program != s.Words[0] || problem.Hint(err) != "" {
		return err
	}
	if hint := s.strayWordHint(s.Words[0]); hint != "" {
		return problem.WithHint(err, hint)
	}
	return err
}

func (s *Spec) strayWordHint(word string) string {
	last := s.Settings[len(s.Settings)-1] // there is a schedule, at least
	value := func(text string) string { return Quote([]string{text}) }
	switch whole := last.Value + " " + word; {
	case last.Name == "diff" && slices.Contains([]string{"word", "line", "permanent"}, word),
		last.Name == "plot" && last.Value == "" && len(s.Words) > 1 && value(word) != word:
		return fmt.Sprintf("write --%s=%s", last.Name, value(word))
	case (last.Name == "at" || last.Name == "until") && isTime(whole):
		return fmt.Sprintf("quote the whole time, as in: %s %s", last, value(whole))
	case isDuration(last.Value) && (isDuration(whole) || isDuration(word)):
		return "write a duration as one word, such as 5m or 1h30m"
	case last.Label == intervalLabel && (isCalendarWord(word) || looksNumeric(word) && isTime(word)):
		return cronHint
	case strings.HasPrefix(last.Value, "--"):
		return fmt.Sprintf("%s took %s for its value", last, last.Value)
	case strings.IndexAny(word, "\u2013\u2014\u2212") == 0:
		return "an option begins with two plain hyphens, and this begins with a typographic dash"
	case len(s.Words) > 1 && (strings.ContainsAny(word, " =") || slices.Contains(strings.Fields("cd . source export eval exec time for if"), word)):
		return "several words are run with no shell; quote the whole line to give it to one"
	}
	return ""
}
