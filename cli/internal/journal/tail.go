package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/problem"
)

// A Tail reads a whole stream, from the oldest part that is kept.
type Tail struct {
	// Skipped, if set, is called where output has been dropped to make room.
	Skipped func()

	dir    folder.Folder
	stream Stream
	file   *os.File
	part   int
}

// NewTail returns a reader of a stream in the job's folder dir. It must be closed.
func NewTail(dir folder.Folder, stream Stream) *Tail { return &Tail{dir: dir, stream: stream} }

// Read returns [io.EOF] at the present end, and may be called again for more.
func (t *Tail) Read(p []byte) (int, error) {
	n, err := t.read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readError(t.dir, err)
	}
	return n, err
}

func readError(dir folder.Folder, err error) error {
	return fmt.Errorf("cannot read the log in %q: %w", dir.Path("."), problem.Cause(err))
}

func (t *Tail) read(p []byte) (int, error) {
	for {
		// A part is complete once there is a later one, so look for that first.
		parts, err := t.dir.Numbered(t.stream.prefix())
		if err != nil {
			return 0, err
		}
		if t.file != nil {
			if n, err := t.file.Read(p); !errors.Is(err, io.EOF) {
				return n, err
			}
		}
		later := slices.IndexFunc(parts, func(n int) bool { return n > t.part })
		if later < 0 {
			return 0, io.EOF
		}
		file, err := t.dir.Open(t.stream.part(parts[later]), os.O_RDONLY)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return 0, err
		}
		if parts[later] > t.part+1 && t.Skipped != nil {
			t.Skipped()
		}
		t.Close()
		t.file, t.part = file, parts[later]
	}
}

// Close frees the tail's descriptor.
func (t *Tail) Close() {
	if t.file != nil {
		t.file.Close()
	}
}
