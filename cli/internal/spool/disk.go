package spool

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// create opens a file for our user alone. The mode is set afresh because the
// umask is the submitter's or, while the keeper starts a run, that job's.
func (s *Spool) create(name string, flag int) (*os.File, error) {
	file, err := s.root.OpenFile(name, flag|os.O_CREATE, 0o600)
	if err == nil {
		_ = file.Chmod(0o600) // a file system may have no modes
	}
	return file, err
}

func (s *Spool) mkdir(name string) error {
	if err := s.root.Mkdir(name, 0o700); err != nil {
		return err
	}
	return s.root.Chmod(name, 0o700)
}

// write returns once the file's contents are on disk.
func (s *Spool) write(name string, data []byte) error {
	file, err := s.create(name, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), file.Close())
}

// replace changes a file all at once, and durably. The caller has locked its folder.
func (s *Spool) replace(name string, data []byte) error {
	draft := name + ".tmp"
	_ = s.root.Remove(draft) // a crash may have left it, with any mode
	err := s.write(draft, data)
	if err == nil {
		err = s.rename(draft, name)
	}
	if err != nil {
		_ = s.root.Remove(draft)
	}
	return err
}

// rename returns once the new name is on disk.
func (s *Spool) rename(from, to string) error {
	if err := s.root.Rename(from, to); err != nil {
		return err
	}
	return s.syncDir(path.Dir(to))
}

func (s *Spool) syncDir(name string) error {
	dir, err := s.root.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (s *Spool) names(name string) ([]string, error) {
	dir, err := s.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// lock waits until it has a folder to itself, among processes and goroutines.
func (s *Spool) lock(name string) (unlock func(), err error) {
	dir, err := s.root.Open(name)
	if err != nil {
		return nil, err
	}
	if err := uninterrupted(func() error { return syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) }); err != nil {
		dir.Close()
		return nil, err
	}
	return func() {
		// Closing is not enough while a child is between fork and exec.
		_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_UN)
		dir.Close()
	}, nil
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// cause returns err without the name of the call and the file.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
