package journal

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"sort"

	"github.com/every/every/cli/internal/folder"
)

// A RunReader reads what single runs wrote to a stream. Its cost depends on the
// run, and not on the size of the log.
type RunReader struct {
	dir    folder.Folder
	stream Stream
	copied map[int]position // how far each run that was still open has been copied

	part        int // that file and index are open on
	file, index *os.File
	buf         []byte
}

// NewRunReader returns a reader of a stream in the job's folder dir. It must be closed.
func NewRunReader(dir folder.Folder, stream Stream) *RunReader {
	return &RunReader{dir: dir, stream: stream, copied: map[int]position{}}
}

// Copy writes a run's output to w. If the run is not yet closed, the next call
// for it goes on from there. Copy reports false if some is no longer kept.
func (r *RunReader) Copy(w io.Writer, run *Run) (complete bool, err error) {
	from, resumed := r.copied[run.Number]
	if !resumed {
		from = run.from[r.stream]
	}
	if from.part == 0 {
		return true, nil // the job does not use this stream
	}
	to, err := r.limit(run)
	if err != nil {
		return false, err
	}
	if run.Closed {
		delete(r.copied, run.Number)
	} else if from.before(to) {
		r.copied[run.Number] = to
	}

	complete = true
	for ; from.before(to); from = (position{part: from.part + 1}) {
		end := int64(math.MaxInt64)
		if from.part == to.part {
			end = to.offset
		}
		err := r.open(from.part)
		if errors.Is(err, fs.ErrNotExist) {
			complete = false
			continue
		}
		if err != nil {
			return false, readError(r.dir, err)
		}
		if err := r.copyPart(w, run.Number, from.offset, end); err != nil {
			return false, err
		}
	}
	return complete, nil
}

// limit returns how far the run's output goes at present.
func (r *RunReader) limit(run *Run) (position, error) {
	if run.Closed {
		return run.to[r.stream], nil
	}
	end, err := r.stream.end(r.dir)
	if err != nil {
		return end, readError(r.dir, err)
	}
	rows, err := Runs(r.dir, run.Number, run.Number+1)
	switch {
	case len(rows) > 0 && rows[0].Number == run.Number && rows[0].Closed: // just now
		return rows[0].to[r.stream], nil
	case len(rows) == 2 && !r.dir.Has(r.stream.index(end.part)): // a full disk has left it open
		return rows[1].from[r.stream], nil
	}
	return end, err
}

// open opens a part, and its index if it has one. The index is made before the
// part's first byte and deleted after the part, so it is opened first.
func (r *RunReader) open(part int) (err error) {
	if r.part != part {
		r.Close()
	}
	if r.index == nil {
		r.index, err = r.dir.Open(r.stream.index(part), os.O_RDONLY)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	r.part = part
	if r.file != nil {
		return nil
	}
	r.file, err = r.dir.Open(r.stream.part(part), os.O_RDONLY)
	return err
}

// copyPart copies the bytes between two offsets that are the run's.
func (r *RunReader) copyPart(w io.Writer, run int, from, to int64) error {
	if r.index == nil {
		return r.copyRange(w, from, to)
	}
	marks, err := r.marksFrom(from)
	if err != nil {
		return readError(r.dir, err)
	}
	owned := false
	for from < to {
		next, end := mark(0), to
		var entry [markSize]byte
		if _, err := io.ReadFull(marks, entry[:]); err == nil {
			next = mark(order.Uint64(entry[:]))
			end = min(max(next.offset(), from), to)
		} else if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return readError(r.dir, err)
		}
		if owned {
			if err := r.copyRange(w, from, end); err != nil {
				return err
			}
		}
		from, owned = end, next.belongsTo(run)
	}
	return nil
}

// marksFrom returns the index from the mark that covers offset.
func (r *RunReader) marksFrom(offset int64) (io.Reader, error) {
	size, err := r.index.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	later := sort.Search(int(size/markSize), func(i int) bool {
		var entry [markSize]byte
		_, _ = r.index.ReadAt(entry[:], int64(i)*markSize) // reading on from there reports any error
		return mark(order.Uint64(entry[:])).offset() > offset
	})
	start := int64(max(later-1, 0)) * markSize
	return bufio.NewReader(io.NewSectionReader(r.index, start, size-start)), nil
}

func (r *RunReader) copyRange(w io.Writer, from, to int64) error {
	if r.buf == nil {
		r.buf = make([]byte, 64<<10)
	}
	for from < to {
		n, err := r.file.ReadAt(r.buf[:min(int64(len(r.buf)), to-from)], from)
		if err != nil && !errors.Is(err, io.EOF) {
			return readError(r.dir, err)
		}
		if n == 0 {
			return nil
		}
		if _, err := w.Write(r.buf[:n]); err != nil {
			return err
		}
		from += int64(n)
	}
	return nil
}

// Close frees the reader's descriptors.
func (r *RunReader) Close() {
	for _, file := range []*os.File{r.file, r.index} {
		if file != nil {
			file.Close()
		}
	}
	r.file, r.index = nil, nil
}
