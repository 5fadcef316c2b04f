package spec

import (
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/runner"
)

const intro = `every runs a command on a schedule.

Examples:
  every 2s date                          at a fixed rate
  every --fixed-delay 3s -- make test    3s after each run ends
  every 1s -d kubectl get pods           full screen, with changes lit up
  every 1s --until-success --for 30s -q curl -fsS localhost:8080
  every --cron '0 9 * * mon-fri' ./report
  every --at 17:00 --detach ./deploy

Usage:
  every INTERVAL [options] [--] COMMAND...
  every [options] [--] COMMAND...
  every --file FILE [options]            many jobs on one pool
  every watch | at ...                   stand-ins for watch(1) and at(1)
  every list | logs | wait | cancel | resume | clean    detached jobs
  every completion bash|zsh|fish
  every man                              the manual

Several words are a program and its arguments; one word is a line for sh.
DUR is like 500ms, 1.5s, 1h30m or 2d; a bare number is seconds.`

const outro = `Exit status: 0 if a goal was met, 124 if time ran out first, else the last
run's (1 if that is 0 and a goal is unmet). 125 is an error of every's own;
126 and 127 mean that the program cannot be run, or found.`

// Grammar is the option table of the main command.
var Grammar = flags.Grammar[Spec]{Command: "every", Intro: intro, Outro: outro, Options: []flags.Option[Spec]{
	{Group: "When it runs",
		Name: "fixed-rate", Value: "DUR", Help: "run every DUR, without drift; same as INTERVAL",
		MistakenFor: "interval period",
		Set:         func(s *Spec, v string) error { return s.setInterval(runner.FixedRate, v) }},
	{Name: "fixed-delay", Short: 'n', Value: "DUR", Help: "run DUR after the last run ended",
		MistakenFor: "delay sleep",
		Set:         func(s *Spec, v string) error { return s.setInterval(runner.FixedDelay, v) }},
	{Name: "cron", Value: "EXPR", Single: true, Help: "run on a calendar, as in crontab(5)",
		Set: func(s *Spec, v string) error { s.cron, s.job.Schedule.Kind = v, runner.OnCalendar; return nil }},
	{Name: "after", Alias: "initial-delay", Value: "DUR", Help: "first or only run after DUR (or --initial-delay)",
		Set: func(s *Spec, v string) error { return setOptionalDuration(&s.job.Schedule.After, v) }},
	{Name: "at", Value: "TIME", Single: true, Help: "first or only run at TIME: 17:00, 'tomorrow 9am'",
		Set: func(s *Spec, v string) error { s.at = v; return nil }},
	{Name: "align", Help: "put a fixed rate on the clock's multiples",
		Set: func(s *Spec, _ string) error { s.align = true; return nil }},
	{Name: "missed", Value: "POLICY", Choices: []string{"once", "skip", "all"}, Help: "make up missed runs: once (default), skip or all",
		Set: func(s *Spec, v string) error {
			s.job.Schedule.CatchUp = map[string]runner.CatchUp{"skip": runner.CatchUpNone, "all": runner.CatchUpAll}[v]
			return nil
		}},
	{Name: "overlap", Value: "N", Help: "allow up to N runs at once (default 1)",
		Set: func(s *Spec, v string) error { return setCount(&s.job.Schedule.Overlap, v) }},
	{Name: "jitter", Value: "DUR", Help: "put each run off by a random time up to DUR",
		Set: func(s *Spec, v string) error { return setDuration(&s.job.Schedule.Jitter, v) }},
	{Name: "backoff", Value: "MAX", Help: "double the wait after each failure, up to MAX",
		Set: func(s *Spec, v string) error { return setDuration(&s.job.Schedule.Backoff, v) }},
	{Name: "tz", Value: "ZONE", Help: "the time zone for TIME, EXPR and --align",
		MistakenFor: "timezone zone",
		Set:         (*Spec).setZone},
	{Name: "dry-run", Help: "print the next due times, and run nothing",
		Set: func(s *Spec, _ string) error { s.DryRun = true; return nil }},
	{Name: "now", Value: "RFC3339", Help: "make the dry run as of this instant",
		Set: func(s *Spec, v string) error { return setInstant(&s.Now, v) }},

	{Group: "When it stops",
		Name: "count", Short: 'c', Value: "N", Help: "after N runs",
		MistakenFor: "times retries tries attempts repeat",
		Set:         func(s *Spec, v string) error { return setCount(&s.job.Rules.Count, v) }},
	{Name: "for", Value: "DUR", Help: "DUR after launch",
		MistakenFor: "deadline duration",
		Set:         func(s *Spec, v string) error { return setOptionalDuration(&s.job.Rules.For, v) }},
	{Name: "until", Value: "TIME", Single: true, Help: "at TIME",
		Set: func(s *Spec, v string) error { s.until = v; return nil }},
	{Name: "until-success", Help: "when a run exits zero",
		Set: func(s *Spec, _ string) error { s.job.Rules.UntilSuccess = true; return nil }},
	{Name: "until-failure", Help: "when a run exits non-zero",
		MistakenFor: "errexit fail-fast",
		Set:         func(s *Spec, _ string) error { s.job.Rules.UntilFailure = true; return nil }},
	{Name: "until-match", Value: "RE", Single: true, Help: "when a line of output matches, even in mid-run",
		Set: func(s *Spec, v string) (err error) { s.job.Rules.UntilMatch, err = compile(v); return err }},
	{Name: "until-change", Help: "when a successful run's output is not the first's",
		MistakenFor: "chgexit",
		Set:         func(s *Spec, _ string) error { s.job.Rules.UntilChange = true; return nil }},
	{Name: "until-stable", Value: "N", Help: "when N successful runs in a row repeat the last",
		Set: func(s *Spec, v string) error { return setCount(&s.job.Rules.UntilStable, v) }},
	{Name: "ignore", Value: "RE", Help: "leave this text out of comparisons (repeatable)",
		Set: (*Spec).addIgnore},

	{Group: "Each run",
		Name: "timeout", Short: 't', Value: "DUR", Help: "stop a run that takes longer",
		Set: func(s *Spec, v string) error { return setDuration(&s.job.Timeout, v) }},
	{Name: "grace", Value: "DUR", Help: "wait DUR between stop and SIGKILL (default 5s)",
		MistakenFor: "kill-after",
		Set:         func(s *Spec, v string) error { return setDuration(&s.job.Grace, v) }},
	{Name: "shell", Value: "'PROG ARGS'", Help: "join the words and run PROG ARGS -c LINE",
		Set: (*Spec).setShell},
	{Name: "stdin", Value: "MODE", Choices: []string{"none", "inherit", "replay"}, Help: "what a run reads: none, inherit or replay",
		Set: func(s *Spec, v string) error { s.Stdin = v; return nil }},
	{Name: "pty", Help: "capture output through a pseudo-terminal",
		Set: func(s *Spec, _ string) error { s.job.PTY = true; return nil }},
	{Name: "no-pty", Help: "capture output through pipes",
		Set: func(s *Spec, _ string) error { s.job.PTY = false; return nil }},
	{Name: "foreground", Help: "give each run the terminal from its start",
		Set: func(s *Spec, _ string) error { s.job.Terminal = runner.TerminalFromStart; return nil }},
	{Name: "name", Value: "NAME", Help: "the job's name in output and listings",
		Set: func(s *Spec, v string) error { return setText(&s.Format.Name, v) }},
	{Name: "on-change", Value: "LINE", Single: true, Help: "a shell line to run after the output changes",
		Set: func(s *Spec, v string) error { return setText(&s.job.OnChange, v) }},
	{Name: "on-failure", Value: "LINE", Single: true, Help: "a shell line to run after a run fails",
		Set: func(s *Spec, v string) error { return setText(&s.job.OnFailure, v) }},

	{Group: "On Ctrl-C, TERM, HUP or QUIT",
		Name: "shutdown", Value: "POLICY", Choices: []string{"interrupt", "wait", "kill"}, Help: "interrupt (default), wait for or kill the run",
		Set: func(s *Spec, v string) error {
			s.Shutdown.First = map[string]Stage{"wait": Wait, "interrupt": Interrupt, "kill": Kill}[v]
			return nil
		}},
	{Name: "keep-delayed", Help: "wait, and let single runs happen at their time",
		Set: func(s *Spec, _ string) error { s.Shutdown.First, s.Shutdown.KeepDelayed = Wait, true; return nil }},
	{Name: "keep-periodic", Help: "wait, and let repeating jobs go on to their end",
		Set: func(s *Spec, _ string) error { s.Shutdown.First, s.Shutdown.KeepPeriodic = Wait, true; return nil }},
	{Name: "shutdown-timeout", Value: "DUR", Help: "wait at most DUR, then interrupt",
		Set: func(s *Spec, v string) error { return setOptionalDuration(&s.Shutdown.Timeout, v) }},

	{Group: "Output",
		Name: "quiet", Short: 'q', Help: "none of the command's output, and no countdown",
		MistakenFor: "silent",
		Set:         func(s *Spec, _ string) error { s.Format.Quiet = true; return nil }},
	{Name: "verbose", Short: 'v', Help: "a line on each run, and a summary",
		Set: func(s *Spec, _ string) error { s.Format.Verbose = true; return nil }},
	{Name: "last", Help: "only the final run's output",
		Set: func(s *Spec, _ string) error { s.Format.Last = true; return nil }},
	{Name: "changes", Help: "only output that differs from the run before",
		Set: func(s *Spec, _ string) error { s.Format.Changes = true; return nil }},
	{Name: "timestamps", Help: "begin each line with the time",
		Set: func(s *Spec, _ string) error { s.Format.Timestamps = true; return nil }},
	{Name: "json", Help: "one JSON object a run",
		Set: func(s *Spec, _ string) error { s.Format.JSON = true; return nil }},
	{Name: "color", Value: "WHEN", Choices: []string{"auto", "always", "never"}, Help: "colour every's own words: auto, always or never",
		Set: func(s *Spec, v string) error { s.Color = v; return nil }},
	{Name: "max-output", Value: "SIZE", Help: "hold at most SIZE of one run (default 16MiB)",
		Set: func(s *Spec, v string) error { return setSize(&s.MaxOutput, v, 1) }},

	{Group: "The full-screen view (press ? there for the keys)",
		Name: "watch", Short: 'w', Help: "open the view",
		Set: func(s *Spec, _ string) error { s.View.On = true; return nil }},
	{Name: "diff", Short: 'd', Value: "MODE", Optional: true, Choices: []string{"word", "line", "permanent"}, Help: "light up changes: word (default), line or permanent",
		Set: (*Spec).setDiff},
	{Name: "plot", Value: "RE", Optional: true, Help: "graph the first number, or RE's first group",
		Set: (*Spec).setPlot},
	{Name: "history", Value: "SIZE", Help: "keep SIZE of past outputs (default 16MiB)",
		Set: func(s *Spec, v string) error { return setSize(&s.View.History, v, 0) }},

	{Group: "More",
		Name: "detach", Help: "store the job, print its id and return",
		Set: func(s *Spec, _ string) error { s.Detach = true; return nil }},
	{Name: "file", Short: 'f', Value: "FILE", Single: true, Help: "run the jobs in FILE (- is stdin); see every(5)",
		Set: func(s *Spec, v string) error { return setText(&s.File, v) }},
	{Name: "workers", Short: 'j', Value: "N", Help: "at most N runs at once, over all jobs",
		Set: func(s *Spec, v string) error { return setCount(&s.Workers, v) }},
	{Name: "help", Short: 'h', Help: "print this help",
		Set: func(s *Spec, _ string) error { s.Help = true; return nil }},
	{Name: "version", Short: 'V', Help: "print the version",
		Set: func(s *Spec, _ string) error { s.Version = true; return nil }},
}}

// Sets of options, by name.
var (
	repeating  = []string{"fixed-rate", "fixed-delay", "cron"}
	scheduling = []string{"fixed-rate", "fixed-delay", "cron", "after", "at", "file"}
	comparing  = []string{"until-change", "until-stable", "changes", "on-change"}
	viewing    = []string{"watch", "diff", "plot"}
	// processWide options cannot differ from one job of a file to another.
	processWide = []string{
		"shutdown", "keep-delayed", "keep-periodic", "shutdown-timeout", "json", "color", "stdin", "foreground",
		"watch", "diff", "plot", "history", "detach", "file", "workers", "dry-run", "now", "help", "version",
	}
)
