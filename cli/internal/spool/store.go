package spool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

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
		"repair or remove "+filepath.Join(s.path, jobDir(id)))
}

// Add stores a new job, and gives r its id. It returns once the job is on disk;
// if it fails there is no job. Its cost does not depend on how many there are.
func (s *Spool) Add(r *Record, env []string, script []byte) error {
	if err := s.add(r, env, script); err != nil {
		return fmt.Errorf("cannot store the job in %q: %w", s.path, cause(err))
	}
	return nil
}

func (s *Spool) add(r *Record, env []string, script []byte) error {
	var environ []byte
	for _, setting := range env {
		environ = append(append(environ, setting...), 0)
	}
	r.EnvironSum = crc32.ChecksumIEEE(environ)
	record, err := r.encode()
	if err != nil {
		return err
	}
	files := map[string][]byte{recordFile: record, environFile: environ}
	if r.Script {
		files[scriptFile] = script
	}

	unlock, err := s.lock(".")
	if err != nil {
		return err
	}
	defer unlock()
	defer s.root.RemoveAll(arriving) //nolint:errcheck // the next submission tries again
	if err := s.stage(files); err != nil {
		return err
	}
	last, err := s.lastID()
	if err != nil {
		return err
	}
	r.ID = last + 1
	if err := s.setLastID(r.ID); err != nil {
		return err
	}
	if err = s.rename(arriving, jobDir(r.ID)); err != nil {
		_ = s.root.Rename(jobDir(r.ID), arriving) // if it was only the sync that failed
	}
	return err
}

// stage makes a job's folder under a name that no reader looks at.
func (s *Spool) stage(files map[string][]byte) error {
	if err := s.mkdir(jobsDir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := s.root.RemoveAll(arriving); err != nil {
		return err
	}
	if err := s.mkdir(arriving); err != nil {
		return err
	}
	for name, data := range files {
		if err := s.write(arriving+"/"+name, data); err != nil {
			return err
		}
	}
	return s.syncDir(arriving)
}

// lastID returns the highest id that has been given out. If the counter is
// damaged or behind, the jobs say. It needs the state folder's lock.
func (s *Spool) lastID() (int, error) {
	data, _ := s.root.ReadFile(lastIDFile)
	last, _ := strconv.Atoi(string(bytes.TrimSpace(data)))
	if _, err := s.root.Lstat(jobDir(last + 1)); last > 0 && errors.Is(err, fs.ErrNotExist) {
		return last, nil
	}
	ids, err := s.IDs()
	if len(ids) == 0 {
		return 0, err
	}
	return ids[len(ids)-1], nil
}

func (s *Spool) setLastID(id int) error { return s.replace(lastIDFile, fmt.Appendf(nil, "%d\n", id)) }

// Read returns a job's record as it is stored.
func (s *Spool) Read(id int) (*Record, error) {
	r, _, err := s.read(id)
	return r, err
}

func (s *Spool) read(id int) (*Record, []byte, error) {
	data, err := s.root.ReadFile(jobDir(id) + "/" + recordFile)
	if err != nil {
		if _, err := s.root.Lstat(jobDir(id)); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, NoJob(id)
		}
		return nil, nil, s.damaged(id, recordFile, cause(err))
	}
	r := &Record{ID: id}
	switch err := r.decode(data); {
	case r.Version > Version:
		return nil, nil, problem.WithHint(
			fmt.Errorf("job %d %w: its format, version %d, is newer than this every's", id, ErrUnreadable, r.Version),
			"use the release that stored it, or a later one")
	case err != nil:
		return nil, nil, s.damaged(id, recordFile, err)
	}
	return r, data, nil
}

// Update applies change to a job's record, with all other changes locked out,
// and returns the result once it is on disk. An error from change is returned
// as it is, and nothing is written.
func (s *Spool) Update(id int, change func(*Record) error) (*Record, error) {
	unlock, err := s.lock(jobDir(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, NoJob(id)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock job %d: %w", id, cause(err))
	}
	defer unlock()
	r, before, err := s.read(id)
	if err != nil {
		return nil, err
	}
	if err := change(r); err != nil {
		return nil, err
	}
	after, err := r.encode()
	if err == nil && !bytes.Equal(before, after) {
		err = s.replace(jobDir(id)+"/"+recordFile, after)
		s.ringFollowers(id)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot update job %d in %q: %w", id, s.path, cause(err))
	}
	return r, nil
}

// Environ returns the job's environment, which is never nil.
func (s *Spool) Environ(r *Record) ([]string, error) {
	data, err := s.root.ReadFile(jobDir(r.ID) + "/" + environFile)
	if err == nil && crc32.ChecksumIEEE(data) != r.EnvironSum {
		err = errors.New("the checksum is wrong")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the job's environment: %w", cause(err))
	}
	env := strings.Split(string(data), "\x00")
	return env[:len(env)-1], nil
}

// Remove deletes jobs that have finished, with their logs. Their ids stay used.
func (s *Spool) Remove(ids []int) error {
	if err := s.remove(ids); err != nil {
		return fmt.Errorf("cannot delete jobs in %q: %w", s.path, cause(err))
	}
	return nil
}

func (s *Spool) remove(ids []int) error {
	if err := s.hide(ids); err != nil {
		return err
	}
	names, err := s.names(jobsDir)
	for _, id := range numbered(names, departing) { // with any that a crash left
		err = cmp.Or(err, s.root.RemoveAll(jobsDir+"/"+departing+strconv.Itoa(id)))
	}
	return err
}

// hide gives jobs names that no reader looks at. That is quick, so submissions
// do not wait while they are deleted.
func (s *Spool) hide(ids []int) error {
	unlock, err := s.lock(".")
	if err != nil {
		return err
	}
	defer unlock()
	last, err := s.lastID()
	if err != nil {
		return err
	}
	_ = s.setLastID(last) // it only repairs a damaged counter, and the disk may be full
	for _, id := range ids {
		if err := s.root.Rename(jobDir(id), jobsDir+"/"+departing+strconv.Itoa(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
