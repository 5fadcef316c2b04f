package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// SectorSize is the most that any disk is sure to write all or nothing of.
const SectorSize = 512

// WriteFile makes a file. It is not on disk until it is synced.
func (f Folder) WriteFile(name string, data []byte) error {
	file, err := f.Create(name, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// Sync returns once a file, or with "." the names in f, are on disk.
func (f Folder) Sync(name string) error {
	file, err := f.Open(name, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	err = file.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // not every file system can
	}
	return err
}

// Replace changes a file all at once, and returns once that is on disk. The
// caller has locked f.
func (f Folder) Replace(name string, data []byte) error {
	draft := name + ".tmp"
	_ = f.RemoveAll(draft) // a crash may have left it, with any mode
	err := f.WriteFile(draft, data)
	if err == nil {
		err = f.Sync(draft)
	}
	if err == nil {
		err = f.Rename(draft, name)
	}
	if err != nil {
		_ = f.Remove(draft)
		return err
	}
	return f.Sync(".")
}

// Overwrite changes the start of a file from before to after, which are of one
// length, at most [SectorSize]. A crash leaves one or the other. On most file
// systems it needs no free space. With sync, it returns once the change is on
// disk. The caller has locked f.
func (f Folder) Overwrite(name string, before, after []byte, sync bool) error {
	file, err := f.Open(name, os.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(after, 0)
	if err == nil && sync {
		err = Retry(func() error { return syncData(file) })
	}
	if err != nil {
		_, _ = file.WriteAt(before, 0) // this gets as far as the first write did
	}
	return cmp.Or(err, file.Close())
}

// MakeAll is an [os.MkdirAll] of private folders that survives a power cut.
func MakeAll(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := MakeAll(filepath.Dir(path)); err != nil {
		return err
	}
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if parent, err := os.Open(filepath.Dir(path)); err == nil {
		_ = parent.Sync() // not every file system can
		parent.Close()
	}
	return os.Chmod(path, 0o700)
}
