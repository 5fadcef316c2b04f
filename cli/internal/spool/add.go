package spool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strconv"

	"github.com/every/every/cli/internal/problem"
)

// stagedPrefix begins the name of a job's folder while it is being made.
const stagedPrefix = ".new"

// A Submission is a job to store.
type Submission struct {
	Record *Record
	// Env is the whole environment.
	Env []string
	// Script is used if the record says so.
	Script []byte
}

// Lock waits until nobody else is adding or removing jobs, and keeps it so.
func (s *Spool) Lock() (unlock func(), err error) {
	unlock, err = s.root.Lock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the state folder %q: %w", s.path, err)
	}
	return unlock, nil
}

// Add stores new jobs with the given limits, and gives their records ids. It
// returns once they are on disk; if it fails, none is stored. Its cost does not
// depend on how many jobs there are. The caller holds [Spool.Lock].
//
// beforeCommit is called when the files have been written and no reader can see
// them yet. An error from it is returned as it is.
func (s *Spool) Add(jobs []Submission, limits Limits, beforeCommit func() error) (err error) {
	defer func() {
		for i := 0; err != nil && i < len(jobs); i++ {
			_ = s.jobs.RemoveAll(stagedName(i)) // or else the next submission will
		}
	}()
	storeError := func(err error) error {
		return fmt.Errorf("cannot store the job in %q: %w", s.path, problem.Cause(err))
	}
	if len(jobs) == 0 {
		return beforeCommit()
	}
	if err := s.stage(jobs, limits); err != nil {
		return storeError(err)
	}
	if err := s.assignIDs(jobs); err != nil {
		return storeError(err)
	}
	if err := beforeCommit(); err != nil {
		return err
	}
	if err := s.commit(jobs); err != nil {
		return storeError(err)
	}
	return nil
}

func stagedName(i int) string { return stagedPrefix + "." + strconv.Itoa(i) }

// stage makes the jobs' folders under names that no reader looks at. All is
// written before anything is synced, so that the syncs can share their work.
func (s *Spool) stage(jobs []Submission, limits Limits) error {
	unsynced := []string{}
	err := s.root.Mkdir(jobsDir)
	if err == nil {
		unsynced = append(unsynced, "..")
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	for i, job := range jobs {
		files, err := job.files(limits)
		if err != nil {
			return err
		}
		dir := stagedName(i)
		if err := cmp.Or(s.jobs.RemoveAll(dir), s.jobs.Mkdir(dir)); err != nil {
			return err
		}
		for name, data := range files {
			if err := s.jobs.Sub(dir).WriteFile(name, data); err != nil {
				return err
			}
			unsynced = append(unsynced, dir+"/"+name)
		}
		unsynced = append(unsynced, dir)
	}
	return inParallel(len(unsynced), func(i int) error { return s.jobs.Sync(unsynced[i]) })
}

// files returns the contents of a new job's folder, by name.
func (job Submission) files(limits Limits) (map[string][]byte, error) {
	var environ []byte
	for _, setting := range job.Env {
		environ = append(environ, setting...)
		environ = append(environ, 0)
	}
	job.Record.EnvironSum = crc32.ChecksumIEEE(environ)
	record, err := job.Record.encode()
	files := map[string][]byte{recordFile: record, environFile: environ, limitsFile: limits.Encode()}
	if job.Record.Script {
		files[scriptFile] = job.Script
	}
	return files, err
}

// assignIDs does not sync the counter: the jobs' own folders make up for one that
// is behind, and it is synced before any of them is removed.
func (s *Spool) assignIDs(jobs []Submission) error {
	last, err := s.lastID()
	if err != nil {
		return err
	}
	for i, job := range jobs {
		job.Record.ID = last + 1 + i
	}
	return s.setLastID(last + len(jobs))
}

func (s *Spool) commit(jobs []Submission) (err error) {
	renamed := 0
	for ; renamed < len(jobs); renamed++ {
		err = s.jobs.Rename(stagedName(renamed), strconv.Itoa(jobs[renamed].Record.ID))
		if err != nil {
			break
		}
	}
	if err == nil {
		err = s.jobs.Sync(".")
	}
	for i := 0; err != nil && i < renamed; i++ {
		_ = s.jobs.Rename(strconv.Itoa(jobs[i].Record.ID), stagedName(i))
	}
	return err
}

// lastID returns the highest id that has been given out. If the counter is
// damaged or behind, the jobs say. It needs [Spool.Lock].
func (s *Spool) lastID() (int, error) {
	data, _ := s.root.ReadFile(lastIDFile)
	last, _ := strconv.Atoi(string(bytes.TrimSpace(data)))
	if last > 0 && !s.jobs.Has(strconv.Itoa(last+1)) {
		return last, nil
	}
	ids, err := s.IDs()
	if len(ids) == 0 {
		return 0, err
	}
	return ids[len(ids)-1], nil
}

// setLastID writes the counter in place, which needs no free space.
func (s *Spool) setLastID(id int) error {
	file, err := s.root.Create(lastIDFile, os.O_WRONLY)
	if err != nil {
		return err
	}
	n, err := fmt.Fprintln(file, id)
	if err == nil {
		err = file.Truncate(int64(n))
	}
	return cmp.Or(err, file.Close())
}
