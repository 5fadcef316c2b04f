package job

import (
	"slices"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/view"
	"github.com/every/every/runner"
)

// Table is the option table of the main command.
var Table = flags.Table[Options]{Command: "every", Options: slices.Concat(
	jobRows, flags.Embed(view.Flags, func(o *Options) *view.Request { return &o.View }), processRows)}

var jobRows = []flags.Option[Options]{
	{Group: "When it runs",
		Name: "fixed-rate", Value: "DUR", Help: "run every DUR, without drift; same as INTERVAL",
		MistakenFor: "interval period",
		Set:         func(o *Options, v string) error { return o.setInterval(runner.FixedRate, v) }},
	{Name: "fixed-delay", Short: 'n', Value: "DUR", Common: true, Help: "run DUR after the last run ended",
		MistakenFor: "delay sleep",
		Set:         func(o *Options, v string) error { return o.setInterval(runner.FixedDelay, v) }},
	{Name: "cron", Value: "EXPR", Kind: flags.Calendar, Single: true, Help: "run on a calendar, in words or as in crontab(5)",
		Set: func(o *Options, _ string) error { o.draft.Schedule.Kind = runner.OnCalendar; return nil }},
	{Name: "after", Alias: "initial-delay", Value: "DUR", Help: "first or only run after DUR (or --initial-delay)",
		Set: func(o *Options, v string) error { return flags.SetOptionalDuration(&o.draft.Schedule.After, v) }},
	{Name: "at", Value: "TIME", Single: true, Help: "first or only run at TIME: 17:00, 'tomorrow 9am'"},
	{Name: "align", Help: "put a fixed rate on the clock's multiples"},
	{Name: "missed", Value: "POLICY", Choices: []string{"once", "skip", "all"}, Help: "make up missed runs: once (default), skip or all",
		Set: func(o *Options, v string) error {
			o.draft.Schedule.CatchUp = map[string]runner.CatchUp{"skip": runner.CatchUpNone, "all": runner.CatchUpAll}[v]
			return nil
		}},
	{Name: "overlap", Value: "N", Help: "allow up to N runs at once (default 1)",
		Set: func(o *Options, v string) error { return flags.SetCount(&o.draft.Schedule.Overlap, v) }},
	{Name: "jitter", Value: "DUR", Help: "put each run off by a random time up to DUR",
		Set: func(o *Options, v string) error { return flags.SetDuration(&o.draft.Schedule.Jitter, v) }},
	{Name: "backoff", Value: "MAX", Help: "double the wait after each failure, up to MAX",
		Set: func(o *Options, v string) error { return flags.SetDuration(&o.draft.Schedule.Backoff, v) }},
	{Name: "tz", Value: "ZONE", Kind: flags.Zone, Help: "the time zone for TIME, EXPR and --align",
		MistakenFor: "timezone zone",
		Set:         (*Options).setZone},
	{Name: "dry-run", Help: "print the next due times, and run nothing",
		Set: func(o *Options, _ string) error { o.DryRun = true; return nil }},
	{Name: "now", Value: "RFC3339", Help: "make the dry run as of this instant",
		Set: func(o *Options, v string) error { return flags.SetInstant(&o.Now, v) }},

	{Group: "When it stops",
		Name: "count", Short: 'c', Value: "N", Common: true, Help: "stop after N runs",
		MistakenFor: "times retries tries attempts repeat",
		Set:         func(o *Options, v string) error { return flags.SetCount(&o.draft.Rules.Count, v) }},
	{Name: "for", Value: "DUR", Common: true, Help: "stop DUR after launch",
		MistakenFor: "deadline duration",
		Set:         func(o *Options, v string) error { return flags.SetOptionalDuration(&o.draft.Rules.For, v) }},
	{Name: "until", Value: "TIME", Single: true, Help: "stop at TIME"},
	{Name: "until-success", Common: true, Help: "stop when a run exits zero",
		Set: func(o *Options, _ string) error { o.draft.Rules.UntilSuccess = true; return nil }},
	{Name: "until-failure", Help: "stop when a run exits non-zero",
		MistakenFor: "errexit fail-fast",
		Set:         func(o *Options, _ string) error { o.draft.Rules.UntilFailure = true; return nil }},
	{Name: "stop-on", Value: "CODES", Help: "stop when a run's status is in CODES, as in 2,64-78",
		Set: func(o *Options, v string) error { return flags.AddStatuses(&o.draft.Rules.StopOn, v) }},
	{Name: "retry-on", Value: "CODES", Help: "stop at a success, or at a status not in CODES",
		Set: func(o *Options, v string) error { return flags.AddStatuses(&o.draft.Rules.RetryOn, v) }},
	{Name: "until-match", Value: "RE", Single: true, Help: "stop when a line matches, even in mid-run",
		Set: func(o *Options, v string) (err error) { o.draft.Rules.UntilMatch, err = flags.Pattern(v); return err }},
	{Name: "until-change", Help: "stop when a successful run differs from the first",
		MistakenFor: "chgexit",
		Set:         func(o *Options, _ string) error { o.draft.Rules.UntilChange = true; return nil }},
	{Name: "until-stable", Value: "N", Help: "stop when N successful runs in a row are repeats",
		Set: func(o *Options, v string) error { return flags.SetCount(&o.draft.Rules.UntilStable, v) }},
	{Name: "ignore", Value: "RE", Help: "leave this text out of comparisons (repeatable)",
		Set: (*Options).addIgnore},
	{Name: "fail-if-any", Help: "exit with the status of the first run that failed",
		Set: func(o *Options, _ string) error { o.draft.Format.FailIfAny = true; return nil }},

	{Group: "Each run",
		Name: "timeout", Short: 't', Value: "DUR", Common: true, Help: "stop a run that takes longer",
		Set: func(o *Options, v string) error { return flags.SetDuration(&o.draft.Timeout, v) }},
	{Name: "grace", Value: "DUR", Help: "wait DUR between stop and SIGKILL (default 5s)",
		MistakenFor: "kill-after",
		Set:         func(o *Options, v string) error { return flags.SetDuration(&o.draft.Grace, v) }},
	{Name: "shell", Value: "'PROG ARGS'", Kind: flags.Program, Help: "join the words and run PROG ARGS -c LINE",
		Set: (*Options).setShell},
	{Name: "stdin", Value: "MODE", Choices: []string{"none", "inherit", "replay"}, Help: "what a run reads: none, inherit or replay",
		Set: func(o *Options, v string) error { o.Stdin = v; return nil }},
	{Name: "pty", Help: "capture output through a pseudo-terminal",
		Set: func(o *Options, _ string) error { o.draft.PTY = true; return nil }},
	{Name: "no-pty", Help: "capture output through pipes",
		Set: func(o *Options, _ string) error { o.draft.PTY = false; return nil }},
	{Name: "foreground", Help: "give each run the terminal from its start",
		Set: func(o *Options, _ string) error { o.draft.Foreground = true; return nil }},
	{Name: "name", Value: "NAME", Help: "the job's name in output and listings",
		Set: func(o *Options, v string) error { return flags.SetText(&o.draft.Name, v) }},
	{Name: "on-change", Value: "LINE", Kind: flags.Program, Single: true, Help: "a shell line to run after the output changes",
		Set: func(o *Options, v string) error { return flags.SetText(&o.draft.Hooks.Change, v) }},
	{Name: "on-failure", Value: "LINE", Kind: flags.Program, Single: true, Help: "a shell line to run after a run fails",
		Set: func(o *Options, v string) error { return flags.SetText(&o.draft.Hooks.Failure, v) }},
	{Name: "on-success", Value: "LINE", Kind: flags.Program, Single: true, Help: "a shell line to run after a run succeeds",
		Set: func(o *Options, v string) error { return flags.SetText(&o.draft.Hooks.Success, v) }},
	{Name: "on-recover", Value: "LINE", Kind: flags.Program, Single: true, Help: "a shell line for a success after a failure",
		Set: func(o *Options, v string) error { return flags.SetText(&o.draft.Hooks.Recover, v) }},

	{Group: "On Ctrl-C, TERM, HUP or QUIT",
		Name: "shutdown", Value: "POLICY", Choices: []string{"interrupt", "wait", "kill"}, Help: "interrupt (default), wait for or kill the run",
		Set: func(o *Options, v string) error {
			o.Shutdown.First = map[string]Stage{"wait": Wait, "interrupt": Interrupt, "kill": Kill}[v]
			return nil
		}},
	{Name: "keep-delayed", Help: "wait, and let single runs happen at their time",
		Set: func(o *Options, _ string) error { o.Shutdown.First, o.Shutdown.KeepDelayed = Wait, true; return nil }},
	{Name: "keep-periodic", Help: "wait, and let repeating jobs go on to their end",
		Set: func(o *Options, _ string) error { o.Shutdown.First, o.Shutdown.KeepPeriodic = Wait, true; return nil }},
	{Name: "shutdown-timeout", Value: "DUR", Help: "wait at most DUR, then interrupt",
		Set: func(o *Options, v string) error { return flags.SetOptionalDuration(&o.Shutdown.Timeout, v) }},

	{Group: "Output",
		Name: "quiet", Short: 'q', Common: true, Help: "print none of the command's output",
		MistakenFor: "silent",
		Set:         func(o *Options, _ string) error { o.draft.Format.Quiet = true; return nil }},
	{Name: "verbose", Short: 'v', Help: "a line on each run, and a summary",
		Set: func(o *Options, _ string) error { o.draft.Format.Verbose = true; return nil }},
	{Name: "last", Help: "only the final run's output",
		Set: func(o *Options, _ string) error { o.draft.Format.Last = true; return nil }},
	{Name: "changes", Help: "only output that differs from the run before",
		Set: func(o *Options, _ string) error { o.draft.Format.Changes = true; return nil }},
	{Name: "failures", Help: "only the output of runs that fail",
		Set: func(o *Options, _ string) error { o.draft.Format.Failures = true; return nil }},
	{Name: "summary", Help: "count and time the runs, and report at the end",
		MistakenFor: "stats statistics",
		Set:         func(o *Options, _ string) error { o.draft.Format.Summary = true; return nil }},
	{Name: "no-prefix", Help: "leave the job's name off the lines of a --file"},
	{Name: "timestamps", Help: "begin each line with the time",
		Set: func(o *Options, _ string) error { o.draft.Format.Timestamps = true; return nil }},
	{Name: "json", Help: "one JSON object a run",
		Set: func(o *Options, _ string) error { o.draft.Format.JSON = true; return nil }},
	{Name: "color", Value: "WHEN", Choices: []string{"auto", "always", "never"}, Help: "colour every's own words: auto, always or never"},
	{Name: "max-output", Value: "SIZE", Help: "hold at most SIZE of one run (default 16MiB)",
		Set: func(o *Options, v string) error { return flags.SetSize(&o.draft.MaxOutput, v, 1) }},
}

var processRows = []flags.Option[Options]{
	{Group: "More",
		Name: "detach", Common: true, Help: "store the job, print its id and return",
		Set: func(o *Options, _ string) error { o.Detach = true; return nil }},
	{Name: "replace", Help: "with --detach, cancel the other jobs of this --name",
		Set: func(o *Options, _ string) error { o.Replace = true; return nil }},
	{Name: "file", Short: 'f', Value: "FILE", Kind: flags.File, Single: true, Common: true, Help: "run the jobs in FILE (- is stdin); see every(5)",
		Set: func(o *Options, v string) error { return flags.SetText(&o.File, v) }},
	{Name: "workers", Short: 'j', Value: "N", Help: "at most N runs at once, over all jobs",
		Set: func(o *Options, v string) error { return flags.SetCount(&o.Workers, v) }},
	{Name: "help", Short: 'h', Help: "print this help"},
	{Name: "version", Short: 'V', Help: "print the version"},
}

// Sets of options, by name.
var (
	repeating  = []string{"fixed-rate", "fixed-delay", "cron"}
	scheduling = []string{"fixed-rate", "fixed-delay", "cron", "after", "at", "file"}
	comparing  = []string{"until-change", "until-stable", "changes", "on-change"}
	goals      = []string{"until-success", "retry-on", "until-match", "until-change", "until-stable"}
	viewing    = view.Opening
	// ProcessWide options cannot differ from one job of a file to another.
	ProcessWide = append([]string{
		"shutdown", "keep-delayed", "keep-periodic", "shutdown-timeout", "json", "color", "stdin", "foreground",
		"history", "record", "no-prefix", "detach", "replace", "file", "workers", "dry-run", "now", "help", "version",
	}, viewing...)
)
