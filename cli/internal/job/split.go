package job

import (
	"fmt"
	"strings"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

// intervalLabel marks the setting that INTERVAL stands for.
const intervalLabel = "the interval"

// Split cuts arguments into options, INTERVAL among them, and the command. The
// table is [Table], or one that embeds it.
func Split[T any](table *flags.Table[T], args []string) (flags.Line, error) {
	line, err := table.Scan(args)
	rest := line.Rest
	if err != nil || len(rest) == 0 || rest[0] == "--" {
		return line, err
	}
	if err := checkFirstOperand(line.Settings, rest[0]); err != nil {
		return line, err
	}
	interval, used, inWords := readInterval(rest, line.Settings)
	if used == 0 {
		return line, nil
	}
	if inWords && len(rest) > used+1 && strings.EqualFold(rest[used], "at") {
		return line, problem.WithHint(
			fmt.Errorf("%q is a calendar, not an interval", strings.Join(rest[:used+2], " ")), cronHint)
	}
	after, err := table.Scan(rest[used:])
	line.Settings = append(line.Settings, flags.Setting{Name: "fixed-rate", Value: interval, Label: intervalLabel})
	line.Settings = append(line.Settings, after.Settings...)
	line.Rest = after.Rest
	return line, err
}

// readInterval returns the interval that words begin with, how many of them it
// takes, and whether its unit is a word of its own.
func readInterval(words []string, before flags.Settings) (interval string, used int, inWords bool) {
	first := words[0]
	if isUnitWord(first) && !before.Has(repeating...) {
		return "1 " + first, 1, true
	}
	if _, err := when.ParseDuration(first); err != nil {
		// With no other schedule, what looks like a number is a mistyped interval.
		if looksNumeric(first) && !before.Has(scheduling...) {
			return first, 1, false
		}
		return "", 0, false
	}
	if len(words) > 1 && isUnitWord(words[1]) {
		if _, err := when.ParseDuration(first + " " + words[1]); err == nil {
			return first + " " + words[1], 2, true
		}
	}
	return first, 1, false
}

// isUnitWord leaves short units such as w to be the programs that they also are.
func isUnitWord(word string) bool {
	_, ok := when.Unit(word)
	return ok && len(word) >= 3
}

func looksNumeric(word string) bool {
	word = strings.TrimPrefix(strings.TrimLeft(word, "+-"), ".")
	return word != "" && '0' <= word[0] && word[0] <= '9'
}
