// Package spool stores the records of detached jobs. The files are the truth: the
// keeper only acts on them, and any process may die at any moment.
//
// docs/detached.md describes the layout, which later releases must go on reading.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/problem"
)

// Names in the state folder.
const (
	lastIDFile = "last-id"
	jobsDir    = "jobs"
)

// Names in a job's folder.
const (
	recordFile  = "job.json"
	environFile = "environ"
	scriptFile  = "script"
	limitsFile  = "limits.json"
)

// A Spool is an open state folder. It stays with that folder, even if another
// takes its name. Its methods are safe for concurrent use.
type Spool struct {
	path       string
	root, jobs folder.Folder
}

// Path returns the state folder that the environment selects.
func Path() (string, error) {
	if dir := os.Getenv("EVERY_STATE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "every"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", problem.WithHint(errors.New("there is no state folder: HOME is not set"), "set HOME or EVERY_STATE_DIR")
	}
	return filepath.Abs(filepath.Join(home, ".local", "state", "every"))
}

// Open opens the state folder at path, and changes nothing in it. If there is
// none, the error is an [fs.ErrNotExist].
func Open(path string) (*Spool, error) {
	root, err := folder.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the state folder %q: %w", path, err)
	}
	s := &Spool{path, root, root.Sub(jobsDir)}
	for _, dir := range []string{".", jobsDir} {
		if err := s.checkPrivate(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			root.Close()
			return nil, err
		}
	}
	return s, nil
}

// Create is [Open], but makes the folder if there is none.
func Create(path string) (*Spool, error) {
	if err := folder.MakeAll(path); err != nil {
		return nil, fmt.Errorf("cannot make the state folder %q: %w", path, problem.Cause(err))
	}
	return Open(path)
}

// Close frees the spool's descriptor.
func (s *Spool) Close() { s.root.Close() }

// checkPrivate refuses a folder in which somebody else could plant a job.
func (s *Spool) checkPrivate(dir string) error {
	path := s.root.Path(dir)
	stat, err := s.root.Stat(dir)
	switch {
	case err != nil:
		return fmt.Errorf("cannot open the state folder %q: %w", path, err)
	case int(stat.Uid) != os.Geteuid():
		return problem.WithHint(fmt.Errorf("the state folder %q belongs to another user", path), "set EVERY_STATE_DIR to a folder of your own")
	case stat.Mode&0o022 != 0:
		return problem.WithHint(fmt.Errorf("others can write to the state folder %q", path),
			"look at what is in it, then chmod 700 it; or set EVERY_STATE_DIR to a private folder")
	}
	return nil
}

// Folder returns the state folder.
func (s *Spool) Folder() folder.Folder { return s.root }

// JobFolder returns the folder of a job, which need not exist.
func (s *Spool) JobFolder(id int) folder.Folder { return s.jobs.Sub(strconv.Itoa(id)) }

// IDs returns the id of every job, lowest first.
func (s *Spool) IDs() ([]int, error) {
	ids, err := s.jobs.Numbered("")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the jobs in %q: %w", s.path, problem.Cause(err))
	}
	return ids, nil
}

// inParallel calls f for 0 to n-1, a few at a time, and returns the first error.
// The file system can then overlap the work, and share one commit among syncs.
func inParallel(n int, f func(i int) error) error {
	const workers = 4
	var next atomic.Int64
	var failure atomic.Pointer[error]
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := f(i); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	var others sync.WaitGroup
	for range min(n, workers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
