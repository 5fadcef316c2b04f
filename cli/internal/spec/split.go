package spec

import (
	"fmt"
	"strings"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

// intervalLabel marks the setting that INTERVAL stands for.
const intervalLabel = "the interval"

// Split cuts arguments into options, INTERVAL among them, and the command.
func Split(args []string) (settings []flags.Setting, words []string, err error) {
	settings, rest, err := Grammar.Scan(args)
	if err != nil || len(rest) == 0 || rest[0] == "--" {
		return settings, flags.Operands(rest), err
	}
	before := &Spec{Settings: settings}
	if err := before.checkFirstOperand(rest[0]); err != nil {
		return settings, nil, err
	}
	interval, used, inWords := readInterval(rest, before)
	if used == 0 {
		return settings, rest, nil
	}
	if inWords && len(rest) > used+1 && strings.EqualFold(rest[used], "at") {
		return settings, nil, problem.WithHint(
			fmt.Errorf("%q is a calendar, not an interval", strings.Join(rest[:used+2], " ")), cronHint)
	}
	more, rest, err := Grammar.Scan(rest[used:])
	settings = append(settings, flags.Setting{Name: "fixed-rate", Value: interval, Label: intervalLabel})
	return append(settings, more...), flags.Operands(rest), err
}

// readInterval returns the interval that words begin with, how many of them it
// takes, and whether its unit is a word of its own.
func readInterval(words []string, before *Spec) (interval string, used int, inWords bool) {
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

// Quote returns words as they would be typed at a shell.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\|&;<>()$`*?[]{}#~!^") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
