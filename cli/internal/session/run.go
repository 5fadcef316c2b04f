package session

import (
	"time"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/runner"
)

// singleStartTimeout is how long a single run waits for the system to have room for it.
const singleStartTimeout = 10 * time.Second

// Run runs one job to its end, and prints its own errors. The job's deadline
// counts from launched. With a nil screen there is no view.
func Run(console *output.Console, o *job.Options, d *job.Definition, launched time.Time, screen *Screen) exit.Status {
	output.NewPrinter(console, d.Format, d.Job()).Announce(launched) // while a signal can still end a stuck write
	s, err := newSession(console, o)
	if err != nil {
		console.Error(err)
		return exit.For(err)
	}
	defer s.close()
	single := d.Schedule.Kind == runner.Once
	err = s.openInput(single, screen != nil, d.Deadline(launched))
	if err != nil || s.signal != 0 {
		return s.failed(err)
	}

	format := d.Format
	format.Countdown = screen == nil && !format.Quiet && d.Schedule.Overlap <= 1
	m := s.newMember(d, format, launched)
	if single {
		m.job.StartTimeout = singleStartTimeout
	}
	defer s.showProgress(launched, d)()
	if screen != nil {
		err = s.addInView(m, d, screen)
	} else {
		err = s.addStreaming(m, d)
	}
	if err != nil {
		return s.failed(err)
	}
	return s.wait(func() int { return int(m.status.Load()) })
}

// addStreaming starts the member's job without the view.
func (s *session) addStreaming(m *member, d *job.Definition) error {
	if err := s.record(m, d); err != nil {
		return err
	}
	return s.add(m)
}
