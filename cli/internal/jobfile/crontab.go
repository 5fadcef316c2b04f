package jobfile

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
)

// splitCrontab checks a trimmed crontab line, and cuts it into its schedule and
// its command. zone may be nil.
func splitCrontab(text string, zone *time.Location) (expr, command string, err error) {
	fields := 5
	if text[0] == '@' {
		fields = 1
	}
	command = text
	for range fields {
		_, command = cutField(command)
	}
	expr = strings.TrimSpace(text[:len(text)-len(command)])

	if zone == nil {
		zone = time.UTC
	}
	if strings.EqualFold(expr, "@reboot") {
		expr = "@reboot"
	} else if _, err := when.ParseCron(expr, zone); err != nil {
		return "", "", err
	}
	if command == "" {
		return "", "", problem.WithHint(fmt.Errorf("no command follows %s", quote(expr)),
			"a job is five cron fields and a command, on one line")
	}
	if first, _ := cutField(command); fields == 5 && isSixthField(first) {
		return "", "", problem.WithHint(fmt.Errorf("the command begins with %s, which looks like a sixth field", quote(first)),
			"a crontab line has five fields; for seconds, write: every --cron '*/20 * * * * *' COMMAND")
	}
	command, err = unescapePercent(command)
	return expr, command, err
}

// isSixthField reports whether word is a weekday field that no program is named like.
func isSixthField(word string) bool {
	if !strings.ContainsAny(word, "*?,-01234567") || strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune("*?,-/0123456789", r)
	}) {
		return false
	}
	_, err := when.ParseCron("0 0 * * "+word, time.UTC)
	return err == nil || word == "?"
}

// unescapePercent turns \% into %, and leaves every other backslash to the shell.
func unescapePercent(command string) (string, error) {
	if !strings.Contains(command, "%") {
		return command, nil
	}
	out := make([]byte, 0, len(command))
	escaped := false
	for _, c := range []byte(command) {
		if c == '%' {
			if !escaped {
				return "", problem.WithHint(errors.New(`the command has a bare "%", which crons disagree on`),
					`write \% for a percent sign, even in quotes; to give the command input, use a pipe`)
			}
			out = out[:len(out)-1]
		}
		out = append(out, c)
		escaped = c == '\\' && !escaped
	}
	return string(out), nil
}
