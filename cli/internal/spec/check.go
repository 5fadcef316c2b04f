package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// A conflict is two sets of options that contradict each other.
type conflict struct {
	these, those []string
	// applies, if set, limits the conflict to some values.
	applies func(*Spec) bool
	why     string
}

func overlaps(s *Spec) bool { return s.job.Schedule.Overlap > 1 }

func waits(s *Spec) bool { return s.Shutdown.First == Wait }

func stopsAtOnce(s *Spec) bool {
	policy, _ := s.Given("shutdown")
	return !strings.EqualFold(strings.TrimSpace(policy.Value), "wait")
}

var conflicts = []conflict{
	{[]string{"fixed-rate"}, []string{"fixed-delay", "cron"}, nil, "a job has one schedule"},
	{[]string{"fixed-delay"}, []string{"cron"}, nil, "a job has one schedule"},
	{[]string{"after"}, []string{"at"}, nil, "each says when the first run is"},
	{[]string{"overlap"}, []string{"fixed-delay", "backoff"}, overlaps, "that wait begins when the last run has ended"},
	{[]string{"overlap"}, comparing, overlaps, "runs that overlap have no order to be compared in"},
	{[]string{"overlap"}, []string{"last", "watch", "diff", "plot"}, overlaps, "that shows one run at a time"},
	{[]string{"overlap"}, []string{"foreground"}, overlaps, "only one run can have the terminal"},
	{[]string{"foreground"}, []string{"shutdown", "keep-delayed", "keep-periodic"}, waits, "Ctrl-C goes straight to a run that has the terminal"},
	{[]string{"foreground"}, viewing, nil, "the view needs the terminal for itself"},
	{[]string{"shutdown"}, []string{"keep-delayed", "keep-periodic"}, stopsAtOnce, "keeping jobs means --shutdown wait"},
	{[]string{"quiet"}, []string{"last", "changes"}, nil, "--quiet prints none of the output"},
	{[]string{"last"}, []string{"changes"}, nil, "each chooses the runs to print"},
	{viewing, []string{"quiet", "last", "changes", "json"}, nil, "the view shows the output of every run"},
	{[]string{"detach"}, []string{"watch", "diff", "plot", "last", "foreground", "stdin"}, nil, "a detached job has no terminal and no input; read its output with every logs"},
	{[]string{"file"}, []string{"detach", "watch", "diff", "plot", "foreground"}, nil, "that is for one job, not a file of them"},
	{[]string{"file"}, []string{"fixed-rate", "fixed-delay", "cron", "after", "at", "align", "name"}, nil, "each line of the file has its own schedule and name"},
}

// Check refuses options that contradict each other. [Spec.Job] calls it.
func (s *Spec) Check() error {
	for _, c := range conflicts {
		if one, ok := s.Given(c.these...); ok {
			if other, ok := s.Given(c.those...); ok && (c.applies == nil || c.applies(s)) {
				return contradiction(one, other, c.why)
			}
		}
	}
	if i := slices.IndexFunc(s.Settings, func(o flags.Setting) bool { return o.Label == intervalLabel }); i >= 0 {
		for _, other := range s.Settings {
			if other.Name == "fixed-rate" && other.Label != intervalLabel {
				return contradiction(s.Settings[i], other, "a job has one schedule")
			}
		}
	}
	switch {
	case s.Has("now") && !s.DryRun:
		return problem.WithHint(errors.New("--now needs --dry-run"), "real runs go by the real clock")
	case s.File != "" && len(s.Words) > 0:
		return problem.WithHint(fmt.Errorf("--file cannot be used with a command: %q", s.Words[0]), "put the command in the file")
	case s.File == "-" && s.Stdin != "" && s.Stdin != "none":
		return fmt.Errorf("--file - cannot be used with --stdin %s: the jobs are read from stdin", s.Stdin)
	}
	return nil
}

func contradiction(one, other flags.Setting, why string) error {
	return problem.WithHint(fmt.Errorf("%s cannot be used with %s", spelled(one), spelled(other)), why)
}

func spelled(s flags.Setting) string {
	if s.Value == "" {
		return s.String()
	}
	return s.String() + " " + Quote([]string{s.Value})
}

// checkJob refuses what is missing or makes no sense for one job.
func (s *Spec) checkJob() error {
	schedule := &s.job.Schedule
	switch {
	case !s.Has(scheduling...):
		return missingSchedule(s.Words)
	case len(s.Words) == 0 && !s.DryRun:
		return problem.WithHint(errors.New("a command is missing"), "put it last, as in: every 2s -- date")
	case len(s.Words) > 0 && strings.TrimSpace(s.Words[0]) == "":
		return errors.New("the command is empty")
	case s.align && schedule.Kind != runner.FixedRate:
		return problem.WithHint(errors.New("--align needs a fixed rate"), "give an interval, as in: every 15m --align COMMAND")
	}
	if backoff, ok := s.Given("backoff"); ok {
		const hint = "the first wait is the interval, as in: every 1s --backoff 1m COMMAND"
		if schedule.Interval == 0 {
			return problem.WithHint(fmt.Errorf("%s needs an interval above zero", spelled(backoff)), hint)
		}
		if schedule.Interval > schedule.Backoff {
			return problem.WithHint(fmt.Errorf("%s is shorter than the interval, %s", spelled(backoff), when.FormatDuration(schedule.Interval)), hint)
		}
	}
	if schedule.Kind != runner.Once || s.DryRun {
		return nil
	}
	needy, ok := s.Given("until-change", "until-stable")
	if !ok && s.job.Rules.Count > 1 {
		needy, ok = s.Given("count")
	}
	if ok {
		return problem.WithHint(fmt.Errorf("%s needs more than one run", spelled(needy)), "--after and --at alone make a single run; add an interval or --cron")
	}
	return nil
}

// Line returns the Spec of one line of the job file that s names. The options
// of s are its defaults, but for the zone, which the file may set.
func (s *Spec) Line(settings []flags.Setting, words []string) (*Spec, error) {
	own := Spec{Settings: settings}
	if whole, ok := own.Given(processWide...); ok {
		return nil, problem.WithHint(fmt.Errorf("%s cannot be used on a line of a job file", whole), "it is about the whole process")
	}
	var all []flags.Setting
	for _, setting := range s.Settings {
		overridden := own.Has(setting.Name) && setting.Name != "ignore"
		moot := setting.Name == "count" && !own.Has(repeating...)
		if setting.Name != "file" && setting.Name != "tz" && !overridden && !moot {
			all = append(all, setting)
		}
	}
	return FromSettings(append(all, settings...), words)
}
