package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

func isDuration(text string) bool {
	_, err := when.ParseDuration(text)
	return err == nil
}

func isTime(text string) bool {
	_, err := when.ParseTime(text, time.Now(), time.UTC)
	return err == nil
}

// ErrNoSchedule is in the chain of the error for a command with no schedule.
var ErrNoSchedule = errors.New("a schedule is missing")

// missingSchedule explains that the words are only a command.
func missingSchedule(settings flags.Settings, words []string) error {
	if len(words) == 0 {
		return problem.WithHint(errors.New("a schedule and a command are missing"), "try every 2s date, or every --help")
	}
	err := fmt.Errorf("%w before %q", ErrNoSchedule, words[0])
	example := slices.Concat([]string{"every", "2s"}, settings.Words(), words)
	return problem.WithHint(err, "give an interval, a calendar, --after or --at, as in: "+flags.Quote(example...))
}

// strayWordHint says what the command's first word was meant for, if that does
// not seem to be a program's name. Otherwise it returns "".
func strayWordHint(settings flags.Settings, words []string) string {
	var last flags.Setting
	if len(settings) > 0 {
		last = settings[len(settings)-1]
	}
	word := words[0]
	whole := last.Value + " " + word
	calendar := calendarHint(last, words)
	switch {
	case last.Name == "diff" && slices.Contains([]string{"word", "line", "permanent", "unified"}, word),
		strings.HasPrefix(last.Name, "plot") && last.Value == "" && len(words) > 1 && flags.Quote(word) != word:
		return fmt.Sprintf("write --%s=%s", last.Name, flags.Quote(word))
	case (last.Name == "at" || last.Name == "until") && isTime(whole):
		return fmt.Sprintf("quote the whole time, as in: %s %s", last, flags.Quote(whole))
	case strings.EqualFold(word, "until") && len(words) > 1 && isTime(words[1]):
		return "for a deadline, write --until " + flags.Quote(words[1])
	case strings.EqualFold(word, "for") && len(words) > 1 && isDuration(words[1]):
		return "for a deadline, write --for and a duration, as in --for 1h30m"
	case calendar != "":
		return calendar
	case isDuration(last.Value) && (isDuration(whole) || isDuration(word)):
		return "write a duration as one word, such as 5m or 1h30m"
	case strings.HasPrefix(last.Value, "--"):
		return fmt.Sprintf("%s took %s for its value", last, last.Value)
	case strings.IndexAny(word, "\u2013\u2014\u2212") == 0:
		return "an option begins with two plain hyphens, and this begins with a typographic dash"
	case len(words) > 1 && (strings.ContainsAny(word, " =") || slices.Contains(strings.Fields("cd . source export eval exec time for if"), word)):
		return "several words are run with no shell; quote the whole line to give it to one"
	}
	return ""
}
