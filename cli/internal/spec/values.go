package spec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"

	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

var errEmpty = errors.New("the value is empty")

func setText(field *string, value string) error {
	if strings.TrimSpace(value) == "" {
		return errEmpty
	}
	*field = value
	return nil
}

func setDuration(field *time.Duration, value string) (err error) {
	*field, err = when.ParseDuration(value)
	return err
}

func setOptionalDuration(field **time.Duration, value string) error {
	*field = new(time.Duration)
	return setDuration(*field, value)
}

func setCount(field *int, value string) error {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("invalid count %q: it is out of range", value)
	case err != nil, n < 1:
		return problem.WithHint(fmt.Errorf("invalid count %q", value), "write a whole number, 1 or more")
	}
	*field = n
	return nil
}

func setSize(field *int64, value string, least int64) (err error) {
	if *field, err = when.ParseSize(value); err == nil && *field < least {
		return problem.WithHint(fmt.Errorf("invalid size %q: it is too small", value), "write a size such as 64k or 16MiB")
	}
	return err
}

func setInstant(field *time.Time, value string) (err error) {
	// RFC 3339 allows lower case, and a space for the T, as date --rfc-3339 prints it.
	text := strings.Replace(strings.ToUpper(strings.TrimSpace(value)), " ", "T", 1)
	if *field, err = time.Parse(time.RFC3339, text); err != nil {
		return problem.WithHint(fmt.Errorf("invalid instant %q", value), "write it as in 2027-03-10T10:20:00-05:00")
	}
	return nil
}

// compile refuses an empty pattern, which is most often a variable left unset.
func compile(value string) (*regexp.Regexp, error) {
	if value == "" {
		return nil, problem.WithHint(errEmpty, "to match any line, write ^")
	}
	pattern, err := regexp.Compile(value)
	if failure, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, problem.WithHint(fmt.Errorf("invalid pattern %q: %s", value, failure.Code),
			`patterns have Go's syntax; put \ before any of .+*?()|[]{}^$ to match it as text`)
	}
	return pattern, err
}

func (s *Spec) setInterval(kind runner.Kind, value string) error {
	s.job.Schedule.Kind = kind
	return setDuration(&s.job.Schedule.Interval, value)
}

func (s *Spec) addIgnore(value string) error {
	pattern, err := compile(value)
	s.job.Rules.Ignore = append(s.job.Rules.Ignore, pattern)
	return err
}

func (s *Spec) setShell(value string) error {
	parser := shellwords.NewParser()
	words, err := parser.Parse(value)
	if err != nil || parser.Position >= 0 || len(words) == 0 {
		return problem.WithHint(fmt.Errorf("invalid shell %q", value), "give a program and its arguments, as in --shell 'bash -o pipefail'")
	}
	s.job.Command.Shell = words
	return nil
}

func (s *Spec) setZone(name string) (err error) {
	s.Zone, err = when.LoadZone(name)
	return err
}

func (s *Spec) setDiff(value string) error {
	s.View.On, s.View.Diff = true, cmp.Or(value, "word")
	return nil
}

func (s *Spec) setPlot(value string) (err error) {
	s.View.On, s.View.Plot, s.View.Pattern = true, true, nil
	if value != "" {
		s.View.Pattern, err = compile(value)
	}
	return err
}
