package spool

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strings"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/problem"
)

var (
	// ErrNoJob means that no job has the id.
	ErrNoJob = errors.New("there is no job")
	// ErrUnreadable means that a job's files are damaged, or of a newer format.
	// Nothing changes or removes such a job.
	ErrUnreadable = errors.New("is left alone")
)

// NoJob returns the [ErrNoJob] for id.
func NoJob(id int) error {
	return problem.WithHint(fmt.Errorf("%w %d", ErrNoJob, id), "every list shows the jobs")
}

func (s *Spool) damaged(id int, file string, why error) error {
	return problem.WithHint(fmt.Errorf("job %d %w: its %s is damaged: %w", id, ErrUnreadable, file, why),
		"repair or remove "+s.JobFolder(id).Path("."))
}

// Read returns a job's record as it is stored.
func (s *Spool) Read(id int) (*Record, error) {
	r, _, err := s.read(id)
	if !errors.Is(err, ErrUnreadable) {
		return r, err
	}
	// Somebody may have been in the middle of overwriting it.
	unlock, err := s.lockJob(id)
	if err == nil {
		defer unlock()
	}
	r, _, err = s.read(id)
	return r, err
}

// ReadAll returns every record, lowest id first, and an error for each that
// cannot be read.
func (s *Spool) ReadAll() (records []*Record, unreadable []error, err error) {
	ids, err := s.IDs()
	read := make([]*Record, len(ids))
	failures := make([]error, len(ids))
	_ = inParallel(len(ids), func(i int) error {
		read[i], failures[i] = s.Read(ids[i])
		return nil
	})
	records = read[:0]
	for i, failure := range failures {
		if failure == nil {
			records = append(records, read[i])
		} else if !errors.Is(failure, ErrNoJob) {
			unreadable = append(unreadable, failure)
		}
	}
	return records, unreadable, err
}

// read returns a record, and the contents of its file.
func (s *Spool) read(id int) (*Record, []byte, error) {
	dir := s.JobFolder(id)
	data, err := dir.ReadFile(recordFile)
	if err != nil {
		if _, err := dir.Stat("."); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, NoJob(id)
		}
		if folder.IsShortage(err) {
			return nil, nil, fmt.Errorf("cannot read job %d: %w", id, err)
		}
		return nil, nil, s.damaged(id, recordFile, err)
	}
	r := &Record{ID: id}
	err = r.decode(data)
	if r.Version > Version {
		return nil, nil, problem.WithHint(
			fmt.Errorf("job %d %w: its format, version %d, is newer than this every's", id, ErrUnreadable, r.Version),
			"use the release that stored it, or a later one")
	}
	if err != nil {
		return nil, nil, s.damaged(id, recordFile, err)
	}
	if !r.Finished() {
		readMarkers(dir, r)
	}
	return r, data, nil
}

// Environ returns the job's environment, which is never nil.
func (s *Spool) Environ(r *Record) ([]string, error) {
	data, err := s.JobFolder(r.ID).ReadFile(environFile)
	if err == nil && crc32.ChecksumIEEE(data) != r.EnvironSum {
		err = errors.New("the checksum is wrong")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the job's environment: %w", err)
	}
	env := strings.Split(string(data), "\x00")
	return env[:len(env)-1], nil
}

// Command returns the job's command as it was given. A script is one word.
func (s *Spool) Command(r *Record) ([]string, error) {
	if !r.Script {
		return convert[string](r.Words), nil
	}
	script, err := s.JobFolder(r.ID).ReadFile(scriptFile)
	if err != nil {
		return nil, s.damaged(r.ID, scriptFile, err)
	}
	return []string{strings.TrimSuffix(string(script), "\n")}, nil
}
