package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/runner"
)

// runCommand is every itself, with no subcommand.
func runCommand(console *output.Console, args []string) exit {
	s, err := spec.Parse(args)
	console.SetColor(s.Color)
	switch {
	case err != nil:
		return fail(console, err)
	case s.Help:
		return printHelp(console, &spec.Grammar)
	case s.Version:
		return printVersion(console)
	case s.File != "":
		return runFile(console, s)
	}
	now := startTime(s)
	job, err := s.Job(now, spec.OurZone)
	if err != nil {
		return fail(console, err)
	}
	if s.DryRun {
		printDueTimes(console, job, now, "")
		return exit{}
	}
	if err := checkProgram(job); err != nil {
		return fail(console, s.ExplainProgram(err))
	}
	if s.Detach {
		return detach(console, s, job, now)
	}
	return runJob(console, s, job, now, viewOptions(console, s, job))
}

// startTime returns the instant that times are read as of. A dry run's is a whole
// second, so that it prints a fraction only where the schedule has one.
func startTime(s *spec.Spec) time.Time {
	switch {
	case !s.Now.IsZero():
		return s.Now
	case s.DryRun:
		return time.Now().Truncate(time.Second)
	}
	return time.Now()
}

// checkProgram refuses a program that cannot be found or run.
func checkProgram(job *runner.Job) error {
	err := job.Command.Check()
	failure, ok := errors.AsType[*runner.StartError](err)
	if !ok {
		return err
	}
	info, notHere := os.Stat(failure.Program)
	switch {
	case notHere != nil || !info.Mode().IsRegular():
	case failure.Status() == runner.StatusNotFound:
		return problem.WithHint(err, fmt.Sprintf("for the file in this folder, write ./%s", failure.Program))
	case info.Mode()&0o111 == 0:
		return problem.WithHint(err, "make it executable with chmod +x")
	}
	return err
}

// runJob runs one job to its end: in the view, if there is to be one.
func runJob(console *output.Console, s *spec.Spec, job *runner.Job, now time.Time, screen *screenOptions) exit {
	output.NewPrinter(console, s.Format, job).Announce(now) // while a signal can still end a stuck write
	session, err := newSession(console, s)
	if err != nil {
		return fail(console, err)
	}
	defer session.close()
	in, err := openInput(session, s, job.Schedule.Kind == runner.Once, screen != nil)
	if err != nil || session.signal != 0 {
		return session.failed(err)
	}
	if job.Rules.For != nil && in.replayed != nil {
		*job.Rules.For -= time.Since(now) // it counts from launch, and reading may have been slow
	}
	s.Format.Countdown = screen == nil && !s.Format.Quiet && job.Schedule.Overlap <= 1
	m := session.member(job, s.Format, in)
	if screen != nil {
		err = runInView(session, m, s, job, screen)
	} else {
		_, err = session.add(job)
	}
	if err != nil {
		return fail(console, err)
	}
	return session.wait(func() int { return m.status })
}
