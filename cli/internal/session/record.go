package session

import (
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/record"
)

// record puts a recorder in front of the member's observer, if --record asks for one.
func (s *session) record(m *member, d *job.Definition) error {
	path := s.options.View.Record
	if path == "" {
		return nil
	}
	recorder, err := record.NewRecorder(path, d.Name, m.Observer)
	if err != nil {
		return err
	}
	m.Observer = recorder
	m.job.Hold, m.job.Compare = d.MaxOutput, true
	return nil
}
