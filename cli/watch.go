package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// watchRequest is what the options of watch(1) ask for.
type watchRequest struct {
	settings []flags.Setting // those that are simply every's own by another name
	interval time.Duration
	shotsDir string

	precise, exec, beep, follow, noColor, noRerun, noTitle, noWrap, help, version bool
}

const (
	watchInterval = 2 * time.Second
	watchShortest = 100 * time.Millisecond
	watchUsage    = 1 // the exit status of a usage error
)

var watchGrammar = flags.Grammar[watchRequest]{
	Command: "every watch", Getopt: true,
	Intro: `every watch shows a command's output full screen, and stands in for watch(1).

Examples:
  every watch -n 1 -d ls -l
  every watch -g 'ls | wc -l' && echo changed

Usage:
  every watch [options] COMMAND...`,
	Outro: "Press ? in the view for its keys.",
	Options: []flags.Option[watchRequest]{
		{Group: "Options",
			Name: "interval", Short: 'n', Value: "DUR", Help: "wait DUR between runs (default 2s, or WATCH_INTERVAL)",
			Set: (*watchRequest).setInterval},
		{Name: "precise", Short: 'p', Help: "start runs DUR apart, however long they take",
			Set: func(w *watchRequest, _ string) error { w.precise = true; return nil }},
		{Name: "differences", Short: 'd', Value: "permanent", Optional: true, Help: "light up what changed, or has ever changed",
			Set: func(w *watchRequest, v string) error {
				if v != "" {
					return w.set("diff", "permanent")
				}
				return w.set("diff", "word")
			}},
		{Name: "chgexit", Short: 'g', Help: "exit when the output changes",
			Set: func(w *watchRequest, _ string) error { return w.set("until-change", "") }},
		{Name: "equexit", Short: 'q', Value: "N", Help: "exit when the output has stayed the same N times",
			Set: (*watchRequest).setCycles},
		{Name: "errexit", Short: 'e', Help: "freeze when a run fails, and exit at the next key",
			Set: func(w *watchRequest, _ string) error { return w.set("until-failure", "") }},
		{Name: "beep", Short: 'b', Help: "beep when a run fails",
			Set: func(w *watchRequest, _ string) error { w.beep = true; return nil }},
		{Name: "color", Short: 'c', Help: "show the output's colours (the default)",
			Set: func(w *watchRequest, _ string) error { w.noColor = false; return nil }},
		{Name: "no-color", Short: 'C', Help: "show the output without its colours",
			Set: func(w *watchRequest, _ string) error { w.noColor = true; return nil }},
		{Name: "follow", Short: 'f', Help: "add each run's output below the last",
			Set: func(w *watchRequest, _ string) error { w.follow = true; return nil }},
		{Name: "no-rerun", Short: 'r', Help: "do not run again when the window is resized",
			Set: func(w *watchRequest, _ string) error { w.noRerun = true; return nil }},
		{Name: "shotsdir", Short: 's', Value: "DIR", Help: "where the s key saves the output",
			Set: func(w *watchRequest, v string) error { w.shotsDir = v; return nil }},
		{Name: "no-title", Short: 't', Help: "hide the header",
			Set: func(w *watchRequest, _ string) error { w.noTitle = true; return nil }},
		{Name: "no-wrap", Short: 'w', Help: "cut long lines at the edge",
			Set: func(w *watchRequest, _ string) error { w.noWrap = true; return nil }},
		{Name: "exec", Short: 'x', Help: "run the words as they are, not through sh -c",
			Set: func(w *watchRequest, _ string) error { w.exec = true; return nil }},
		{Name: "help", Short: 'h', Help: "print this help",
			Set: func(w *watchRequest, _ string) error { w.help = true; return nil }},
		{Name: "version", Short: 'v', Help: "print the version",
			Set: func(w *watchRequest, _ string) error { w.version = true; return nil }},
	},
}

func (w *watchRequest) set(name, value string) error {
	w.settings = append(w.settings, flags.Setting{Name: name, Value: value})
	return nil
}

// setInterval takes a decimal comma, and raises what is too short, as watch does.
func (w *watchRequest) setInterval(value string) error {
	digits, negative := strings.CutPrefix(strings.TrimSpace(value), "-")
	d, err := when.ParseDuration(strings.Replace(strings.TrimPrefix(digits, "+"), ",", ".", 1))
	if w.interval = max(d, watchShortest); negative {
		w.interval = watchShortest
	}
	return err
}

func (w *watchRequest) setCycles(value string) error {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil {
		return problem.WithHint(fmt.Errorf("invalid count %q", value), "write a whole number")
	}
	return w.set("until-stable", strconv.Itoa(max(n, 1)))
}

// watchCommand is every watch.
func watchCommand(console *output.Console, args []string) exit {
	w, words, err := parseWatch(args)
	switch {
	case err == nil && w.help:
		return printHelp(console, &watchGrammar)
	case err == nil && w.version:
		return printVersion(console)
	case err == nil && len(words) == 0:
		err = problem.WithHint(errors.New("a command is missing"), "try every watch -n 1 date, or every watch --help")
	}
	now := time.Now()
	var s *spec.Spec
	var job *runner.Job
	if err == nil {
		s, job, err = w.job(words, now)
	}
	if err != nil {
		console.Error(err)
		return exit{status: watchUsage}
	}

	screen := viewOptions(console, s, job)
	if screen == nil {
		cols, rows := console.Size()
		job.Command.Settings = sizeSettings(cmp.Or(cols, dimension("COLUMNS", 80)), cmp.Or(rows, dimension("LINES", 24)))
	} else {
		screen.Command = strings.Join(words, " ")
		screen.OutputColor, screen.NoTitle, screen.NoWrap = !w.noColor, w.noTitle, w.noWrap
		screen.Follow, screen.Beep, screen.ShotsDir = w.follow, w.beep, w.shotsDir
		screen.rerunOnResize, screen.holdOnFailure = !w.noRerun, true
	}
	return runJob(console, s, job, now, screen)
}

func parseWatch(args []string) (w watchRequest, words []string, err error) {
	w.interval = watchInterval
	if value := os.Getenv("WATCH_INTERVAL"); value != "" {
		if err := w.setInterval(value); err != nil {
			return w, nil, fmt.Errorf("WATCH_INTERVAL: %w", err)
		}
	}
	settings, rest, err := watchGrammar.Scan(args)
	if err == nil {
		err = watchGrammar.Bind(&w, settings)
	}
	words = flags.Operands(rest)
	if err == nil && len(rest) > 0 && rest[0] != "--" && len(rest[0]) > 1 && rest[0][0] == '-' {
		err = problem.WithHint(fmt.Errorf("unknown option %s", rest[0]), "the interval follows -n")
	}
	return w, words, err
}

func (w *watchRequest) job(words []string, now time.Time) (*spec.Spec, *runner.Job, error) {
	schedule := flags.Setting{Name: "fixed-delay", Value: when.FormatDuration(w.interval)}
	if w.precise {
		schedule.Name = "fixed-rate"
	}
	settings := append(w.settings, schedule,
		flags.Setting{Name: "watch"}, flags.Setting{Name: "no-pty"}, flags.Setting{Name: "stdin", Value: "none"})
	if !w.exec {
		settings = append(settings, flags.Setting{Name: "shell", Value: "/bin/sh"})
	} else if len(words) == 1 {
		words = []string{"exec " + spec.Quote(words)} // alone, it would be taken for a line
	}
	s, err := spec.FromSettings(settings, words)
	if err != nil {
		return nil, nil, err
	}
	job, err := s.Job(now, spec.OurZone)
	if err != nil {
		return nil, nil, err
	}
	job.Rules.CompareAll = true
	return s, job, nil
}

// dimension returns the size that a variable gives, or else usual.
func dimension(name string, usual int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 0 {
		return n
	}
	return usual
}
