// Package spool is detached jobs on disk. The files are the truth: the keeper
// only acts on them, and any process may die at any moment.
//
// docs/detached.md describes the layout, which later releases must go on reading.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/every/every/cli/internal/problem"
)

// Names in the state folder.
const (
	lastIDFile = "last-id"
	keeperLock = "keeper.lock"
	keeperFIFO = "keeper.fifo"
	keeperLog  = "keeper.log"
	jobsDir    = "jobs"
	arriving   = jobsDir + "/.new"
)

// departing goes before the id of a job that is being deleted.
const departing = ".old."

// Names in a job's folder.
const (
	recordFile  = "job.json"
	environFile = "environ"
	scriptFile  = "script"
)

// A Spool is an open state folder. It stays with that folder, even if another
// takes its name. Its methods are safe for concurrent use.
type Spool struct {
	path string
	root *os.Root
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
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the state folder %q: %w", path, cause(err))
	}
	s := &Spool{path, root}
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
	if err := makeFolder(path); err != nil {
		return nil, fmt.Errorf("cannot make the state folder %q: %w", path, cause(err))
	}
	return Open(path)
}

// makeFolder is a [os.MkdirAll] that survives a power cut, and any umask.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	if parent, err := os.Open(filepath.Dir(path)); err == nil {
		_ = parent.Sync() // not every file system can
		parent.Close()
	}
	return os.Chmod(path, 0o700)
}

// Close frees the spool's descriptor.
func (s *Spool) Close() { s.root.Close() }

// checkPrivate refuses a folder in which somebody else could plant a job.
func (s *Spool) checkPrivate(dir string) error {
	path := filepath.Join(s.path, dir)
	info, err := s.root.Stat(dir)
	switch {
	case err != nil:
		return fmt.Errorf("cannot open the state folder %q: %w", path, cause(err))
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return problem.WithHint(fmt.Errorf("the state folder %q belongs to another user", path), "set EVERY_STATE_DIR to a folder of your own")
	case info.Mode()&0o022 != 0:
		return problem.WithHint(fmt.Errorf("others can write to the state folder %q", path),
			"look at what is in it, then chmod 700 it; or set EVERY_STATE_DIR to a private folder")
	}
	return nil
}

func jobDir(id int) string { return jobsDir + "/" + strconv.Itoa(id) }

// IDs returns the id of every job, lowest first.
func (s *Spool) IDs() ([]int, error) {
	names, err := s.names(jobsDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the jobs in %q: %w", s.path, cause(err))
	}
	return numbered(names, ""), nil
}

// numbered returns, in order, each n for which names has prefix+n.
func numbered(names []string, prefix string) []int {
	var numbers []int
	for _, name := range names {
		if n, err := strconv.Atoi(name[min(len(prefix), len(name)):]); err == nil && n > 0 && name == prefix+strconv.Itoa(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}
