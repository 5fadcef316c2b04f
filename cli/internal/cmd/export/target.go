package export

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/runner"
)

// A target is what the two schedulers have in common.
type target struct {
	name string
	// options are those that it may honour, depending on their values.
	options []string
	// nearest gives, for some of the other options, what it has in their place.
	nearest map[string]string
	// inContainer says that its programs are not this machine's.
	inContainer bool

	// validName matches a name that it allows, and nameRule says that in words.
	validName   *regexp.Regexp
	longestName int
	nameRule    string
	// adaptName makes a program's name valid, but for its length.
	adaptName func(string) string
}

// noEffect lists the options that change nothing in an exported job.
var noEffect = []string{"color", "max-output", "no-pty", "no-prefix"}

func (t *target) refuse(what, hint string) error {
	return problem.WithHint(fmt.Errorf("%s cannot honour %s", t.name, what), hint)
}

// shownRefusals is how many refused jobs of a file are reported.
const shownRefusals = 50

// convertAll names the items, and returns what convert makes of each. If any is
// refused, the error lists them.
func convertAll[T any](t *target, items []*item, convert func(*item) (T, error)) ([]T, error) {
	if err := t.assignNames(items); err != nil {
		return nil, err
	}
	converted := make([]T, len(items))
	var refusals problem.List
	for i, it := range items {
		err := t.check(it)
		if err == nil {
			converted[i], err = convert(it)
		}
		if err != nil {
			refusals = append(refusals, it.place(err))
		}
		if len(refusals) == shownRefusals {
			break
		}
	}
	if refusals != nil {
		return nil, refusals
	}
	return converted, nil
}

// check refuses what the target cannot do for any schedule.
func (t *target) check(it *item) error {
	// Backwards, so that an option is blamed before the schedule that it implies.
	for _, setting := range slices.Backward(it.Settings) {
		honoured := slices.Contains(t.options, setting.Name) || slices.Contains(noEffect, setting.Name)
		moot := setting.Name == "count" && it.Schedule.Kind == runner.Once ||
			setting.Name == "stdin" && strings.EqualFold(setting.Value, "none") ||
			setting.Name == "overlap" && it.Schedule.Overlap == 1 ||
			setting.Name == "jitter" && it.Schedule.Jitter == 0
		if !honoured && !moot {
			return t.refuse(setting.WithValue(), t.hint(setting.Name))
		}
	}
	switch {
	case !it.Rules.Until.IsZero():
		return t.refuse("the deadline of --for or --until", t.hint("until"))
	case it.Schedule.CatchUp == runner.CatchUpAll:
		return t.refuse("--missed all", "the nearest is --missed once, which makes one run for all that were missed")
	case it.Command.Refusal != nil:
		return problem.WithHint(it.Command.Refusal, "remove the user column, and export the job as that user")
	}
	return it.checkEnv()
}

func (t *target) hint(option string) string {
	if hint, ok := t.nearest[option]; ok {
		return hint
	}
	switch option {
	case "count", "for", "until":
		return "an exported job repeats until it is removed: leave that out"
	case "on-failure", "on-success":
		return "put the hook in the command, as in 'COMMAND && on-success || on-failure'"
	}
	return "leave it out, or keep the job here with --detach"
}

// assignNames checks the names that were given, and makes the others valid and
// different from all the rest.
func (t *target) assignNames(items []*item) error {
	taken := map[string]bool{}
	for _, it := range items {
		switch {
		case !it.named:
			continue
		case !t.validName.MatchString(it.name) || len(it.name) > t.longestName:
			return it.place(problem.WithHint(fmt.Errorf("%s does not allow the name %q", t.name, it.name),
				fmt.Sprintf("%s; try --name %s", t.nameRule, t.shorten(t.adaptName(it.name), ""))))
		case taken[it.name]:
			return it.place(problem.WithHint(fmt.Errorf("the name %q is taken twice", it.name), "give each job a --name of its own"))
		}
		taken[it.name] = true
	}
	copies := map[string]int{}
	for _, it := range items {
		if it.named {
			continue
		}
		base := t.adaptName(it.name)
		for it.name = t.shorten(base, ""); taken[it.name]; {
			copies[base]++
			it.name = t.shorten(base, "-"+strconv.Itoa(copies[base]+1))
		}
		taken[it.name] = true
	}
	return nil
}

// shorten returns a valid name that begins as base does, and ends in suffix.
func (t *target) shorten(base, suffix string) string {
	base = strings.Trim(base[:min(len(base), t.longestName-len(suffix))], "-.")
	if base == "" {
		base = "job"
	}
	return base + suffix
}

// zoneName returns the IANA name of a zone, or "" if that cannot be known.
func zoneName(zone *time.Location) string {
	name := zone.String()
	if zone == time.Local {
		name = "/etc/localtime"
	}
	if strings.HasPrefix(name, "/") {
		if !strings.Contains(name, "/zoneinfo/") {
			name, _ = os.Readlink(name)
		}
		_, name, _ = strings.Cut(name, "/zoneinfo/")
		name = strings.TrimPrefix(name, "posix/")
	}
	if _, err := time.LoadLocation(name); err == nil && name != "" {
		return name
	}
	if _, offset := time.Now().In(zone).Zone(); offset == 0 && !changesClock(zone) {
		return "UTC"
	}
	return ""
}

// changesClock reports whether a zone has a change of the clock still to come.
func changesClock(zone *time.Location) bool {
	_, end := time.Now().In(zone).ZoneBounds()
	return !end.IsZero()
}

// header returns the comment at the top of a file: what the job is, and how the
// target differs in ways that no setting can change.
func (it *item) header(differences []string) string {
	if slices.ContainsFunc(it.Command.Words, func(word string) bool { return strings.Contains(word, "EVERY_") }) {
		differences = append(differences, "EVERY_RUN and the other variables that every sets are not set.")
	}
	text := "# " + output.Sanitize(it.name+": "+it.ScheduleInWords()) + ". Written by every export.\n"
	for _, difference := range differences {
		text += "# " + difference + "\n"
	}
	return text
}
