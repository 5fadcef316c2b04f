package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/every/every/cli/internal/problem"
)

// hiddenPrefix goes before the name of a folder that is being deleted.
const hiddenPrefix = ".old."

// Remove deletes jobs that have finished, with their logs, and whatever a crash
// has left of others. Their ids stay used.
func (s *Spool) Remove(ids []int) error {
	if len(ids) == 0 {
		return nil
	}
	hidden, err := s.hide(ids)
	if err == nil {
		err = inParallel(len(hidden), func(i int) error { return s.jobs.RemoveAll(hidden[i]) })
	}
	if err != nil {
		return fmt.Errorf("cannot delete jobs in %q: %w", s.path, problem.Cause(err))
	}
	return nil
}

// hide gives jobs names that no reader looks at, and returns all such names. That
// is quick, so submissions do not wait while the files are deleted.
func (s *Spool) hide(ids []int) (hidden []string, err error) {
	unlock, err := s.root.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	last, err := s.lastID()
	if err != nil {
		return nil, err
	}
	// A failure must not stop the one command that makes room on a full disk.
	if s.setLastID(max(last, slices.Max(ids))) == nil {
		_ = s.root.Sync(lastIDFile)
	}

	names, err := s.jobs.Names()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if strings.HasPrefix(name, hiddenPrefix) {
			hidden = append(hidden, name)
		} else if strings.HasPrefix(name, stagedPrefix) {
			_ = s.jobs.RemoveAll(name) // a submission has crashed
		}
	}
	for _, id := range ids {
		name := strconv.Itoa(id)
		err := s.jobs.Rename(name, hiddenPrefix+name)
		if err == nil {
			hidden = append(hidden, hiddenPrefix+name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return hidden, nil
}
