// Package folder reads and writes private files below an open directory. It
// stays with that directory, even if another takes its name.
//
// It differs from [os.Root] in that a name costs one system call however deep it
// is, and that it needs neither fchmodat2 nor /proc. Symbolic links are followed.
// Errors are bare [syscall.Errno] values where the call is our own.
package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A Folder is an open directory, or a path below one. It is safe for concurrent use.
type Folder struct {
	fd     int
	root   string
	prefix string // "", or a relative path that ends in a slash
}

// Open opens the directory at path. It must be closed.
func Open(path string) (Folder, error) {
	fd, err := Folder{fd: unix.AT_FDCWD}.open(path, unix.O_RDONLY|unix.O_DIRECTORY)
	return Folder{fd: fd, root: path}, err
}

// Close closes the directory that f and all its [Folder.Sub] folders share.
func (f Folder) Close() { unix.Close(f.fd) }

// Sub returns the folder of that name in f. It need not exist.
func (f Folder) Sub(name string) Folder {
	f.prefix += name + "/"
	return f
}

// Path returns the path that name had when the directory was opened.
func (f Folder) Path(name string) string { return filepath.Join(f.root, f.prefix, name) }

func (f Folder) open(name string, flag int) (fd int, err error) {
	err = Retry(func() (err error) {
		fd, err = unix.Openat(f.fd, f.prefix+name, flag|unix.O_CLOEXEC, 0o600)
		return err
	})
	return fd, err
}

// Open opens a file that exists.
func (f Folder) Open(name string, flag int) (*os.File, error) {
	fd, err := f.open(name, flag)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Create opens a file, and makes it if need be. Its mode is 0600 under any umask.
func (f Folder) Create(name string, flag int) (*os.File, error) {
	file, err := f.Open(name, flag|os.O_CREATE)
	if err == nil {
		_ = file.Chmod(0o600) // a file system may have no modes
	}
	return file, err
}

// Mkdir makes a folder with mode 0700, under any umask.
func (f Folder) Mkdir(name string) error {
	if err := unix.Mkdirat(f.fd, f.prefix+name, 0o700); err != nil {
		return err
	}
	return unix.Fchmodat(f.fd, f.prefix+name, 0o700, 0)
}

// OpenFIFO makes a FIFO, in place of anything else of that name, and opens it
// for reading and writing. A read therefore waits when there is no other writer.
func (f Folder) OpenFIFO(name string) (*os.File, error) {
	stat, err := f.Stat(name)
	if err != nil || stat.Mode&unix.S_IFMT != unix.S_IFIFO {
		_ = f.Remove(name)
		if err := unix.Mkfifo(f.Path(name), 0o600); err != nil {
			return nil, err
		}
	}
	if err := unix.Fchmodat(f.fd, f.prefix+name, 0o600, 0); err != nil {
		return nil, err
	}
	// Package os knows on which systems a FIFO can be polled.
	return os.OpenFile(f.Path(name), os.O_RDWR, 0)
}

// Send writes a short text to a FIFO, and never waits. It fails with ENXIO if
// the FIFO has no reader.
func (f Folder) Send(name, text string) error {
	fd, err := f.open(name, unix.O_WRONLY|unix.O_NONBLOCK)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if text != "" {
		_, err = unix.Write(fd, []byte(text))
	}
	return err
}

// Stat describes a file.
func (f Folder) Stat(name string) (stat unix.Stat_t, err error) {
	err = unix.Fstatat(f.fd, f.prefix+name, &stat, 0)
	return stat, err
}

// Has reports whether there is a file of that name.
func (f Folder) Has(name string) bool {
	_, err := f.Stat(name)
	return err == nil
}

// ReadFile returns the contents of a regular file.
func (f Folder) ReadFile(name string) ([]byte, error) {
	fd, err := f.open(name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	data := make([]byte, 0, 1024)
	for {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return nil, err
		case len(data)+n < cap(data): // a regular file gives less only at its end
			return data[:len(data)+n], nil
		default:
			data = slices.Grow(data[:len(data)+n], 1)
		}
	}
}

// Names returns the names in f, in no particular order.
func (f Folder) Names() ([]string, error) {
	dir, err := f.Open(".", os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// Numbered returns, in order, each positive n for which f has the name prefix+n.
func (f Folder) Numbered(prefix string) ([]int, error) {
	names, err := f.Names()
	var numbers []int
	for _, name := range names {
		digits, ok := strings.CutPrefix(name, prefix)
		n, _ := strconv.Atoi(digits)
		if ok && n > 0 && digits == strconv.Itoa(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// Rename gives a file a new name, in place of any other that has it.
func (f Folder) Rename(from, to string) error {
	return unix.Renameat(f.fd, f.prefix+from, f.fd, f.prefix+to)
}

// Remove deletes a file that is not a folder.
func (f Folder) Remove(name string) error { return unix.Unlinkat(f.fd, f.prefix+name, 0) }

// RemoveAll deletes a file, or a folder and all in it. It need not exist.
func (f Folder) RemoveAll(name string) error {
	err := f.Remove(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	sub := f.Sub(name)
	names, err := sub.Names()
	for _, name := range names {
		err = cmp.Or(err, sub.RemoveAll(name))
	}
	if err == nil {
		err = unix.Unlinkat(f.fd, f.prefix+name, unix.AT_REMOVEDIR)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Lock waits until it has f to itself, among processes and goroutines.
func (f Folder) Lock() (unlock func(), err error) {
	fd, err := f.open(".", unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	if err := Retry(func() error { return unix.Flock(fd, unix.LOCK_EX) }); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return func() {
		// Closing is not enough while a child is between fork and exec.
		_ = unix.Flock(fd, unix.LOCK_UN)
		unix.Close(fd)
	}, nil
}

// Retry repeats a system call for as long as signals interrupt it.
func Retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// IsShortage reports whether err is a lack of descriptors or memory, which says
// nothing about the file.
func IsShortage(err error) bool {
	return errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM)
}
