package session

import (
	"sync/atomic"

	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/runner"
)

// A member is one job of a session: the observer that prints it, and keeps its
// status.
type member struct {
	runner.Observer // printer, unless the view or a recorder stands in front of it

	session *session
	printer *output.Printer
	name    string
	job     *runner.Job
	handle  *runner.Handle // nil until the job is added
	status  int            // set before ended is
	ended   atomic.Bool
}

// newMember returns a member whose job is ready to be added.
func (s *session) newMember(d *job.Definition, format output.Format) *member {
	m := &member{session: s, name: d.Name, job: d.Job()}
	m.printer = output.NewPrinter(s.console, format, m.job)
	m.Observer = m.printer
	m.job.Observer, m.job.Stdin, m.job.Input = m, s.input.inherited, s.input.replayed
	return m
}

func (m *member) Finished(r runner.Result) error {
	err := m.Observer.Finished(r)
	m.session.input.warnIfUnread(m.session.console)
	return err
}

func (m *member) Ended(outcome runner.Outcome) {
	m.Observer.Ended(outcome)
	m.status = m.printer.Status(outcome)
	m.ended.Store(true)
	if outcome.Reason == runner.Cancelled {
		m.session.cancelled.Store(true)
	}
	if m.session.live.Add(-1) == 0 {
		m.session.do(func() {})
	}
}
