package journal

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/every/every/cli/internal/folder"
)

const (
	// partSize is how large a part is at least, when the next is begun.
	partSize = 16 << 20
	// longestLine is how much more a part takes, in order to end with a whole line.
	longestLine = 1 << 20
)

// A log appends to a stream. It has files open only from a write until close.
// It is not safe for concurrent use.
type log struct {
	dir    folder.Folder
	stream Stream
	// wholeLines says that no line may be split between parts, however long.
	wholeLines bool
	// indexed says that runs overlap, so that each part needs an index.
	indexed bool

	end     position // zero until it has been looked up
	midLine bool     // the last byte is not a newline

	file, index *os.File
	indexSize   int64
	marked      int // the run of the last mark, while index is open
}

// write appends p, which is that run's, or with 0 no run's.
func (l *log) write(run int, p []byte) error {
	for len(p) > 0 {
		if err := l.prepare(); err != nil {
			return err
		}
		if err := l.mark(run); err != nil {
			return err
		}
		piece := p
		if l.end.offset >= partSize {
			if newline := bytes.IndexByte(p, '\n'); newline >= 0 {
				piece = p[:newline+1]
			}
		}
		if err := l.append(piece); err != nil {
			return err
		}
		p = p[len(piece):]
	}
	return nil
}

func (l *log) append(p []byte) error {
	n, err := l.file.Write(p)
	if n > 0 {
		l.end.offset += int64(n)
		l.midLine = p[n-1] != '\n'
	}
	return err
}

// next returns where the next byte will go.
func (l *log) next() (position, error) {
	if err := l.find(); err != nil {
		return position{}, err
	}
	if l.wholeLines && l.midLine && l.file == nil {
		_ = l.reopen() // or else the next write ends the line
	}
	if l.full() {
		return position{part: l.end.part + 1}, nil
	}
	return l.end, nil
}

// find looks up the end of the stream, the first time.
func (l *log) find() error {
	if l.end.part != 0 {
		return nil
	}
	end, err := l.stream.end(l.dir)
	if err != nil {
		return err
	}
	if end.offset > 0 {
		file, err := l.dir.Open(l.stream.part(end.part), os.O_RDONLY)
		if err != nil {
			return err
		}
		defer file.Close()
		var last [1]byte
		if _, err := file.ReadAt(last[:], end.offset-1); err != nil {
			return err
		}
		l.midLine = last[0] != '\n'
	}
	l.end = end
	return nil
}

// full reports whether the next byte belongs in a new part.
func (l *log) full() bool {
	if l.midLine {
		return !l.wholeLines && l.end.offset >= partSize+longestLine
	}
	return l.end.offset >= partSize
}

// prepare opens the part that the next byte belongs in.
func (l *log) prepare() error {
	if l.file == nil {
		if err := l.reopen(); err != nil {
			return err
		}
	}
	if !l.full() {
		return nil
	}
	if err := cmp.Or(l.close(), l.open(l.end.part+1)); err != nil {
		return err
	}
	// Neither need exist. A reader takes a part with no index to have one writer.
	_ = l.dir.Remove(l.stream.part(l.end.part - 2))
	_ = l.dir.Remove(l.stream.index(l.end.part - 2))
	return nil
}

// reopen goes on from where the stream ends, which a crash or a full disk may
// have left in the middle of a line.
func (l *log) reopen() error {
	if err := l.find(); err != nil {
		return err
	}
	if err := l.open(l.end.part); err != nil {
		return err
	}
	if l.wholeLines && l.midLine {
		return l.append([]byte("\n"))
	}
	return nil
}

func (l *log) open(part int) error {
	file, err := l.dir.Create(l.stream.part(part), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		file.Close()
		return err
	}
	l.file, l.end = file, position{part, size}
	l.midLine = l.midLine && size > 0
	return nil
}

// mark notes in the index that the bytes to come are that run's.
func (l *log) mark(run int) error {
	if !l.indexed {
		return nil
	}
	if l.index == nil {
		index, err := l.dir.Create(l.stream.index(l.end.part), os.O_WRONLY)
		if err != nil {
			return err
		}
		size, err := index.Seek(0, io.SeekEnd)
		if err != nil {
			index.Close()
			return err
		}
		l.index, l.marked = index, -1
		l.indexSize = size - size%markSize // a torn mark is written over
	}
	if l.marked == run {
		return nil
	}
	entry := order.AppendUint64(nil, uint64(newMark(l.end.offset, run)))
	if _, err := l.index.WriteAt(entry, l.indexSize); err != nil {
		return err
	}
	l.indexSize += markSize
	l.marked = run
	return nil
}

func (l *log) close() (err error) {
	for _, file := range []*os.File{l.file, l.index} {
		if file != nil {
			err = cmp.Or(err, file.Close())
		}
	}
	l.file, l.index = nil, nil
	return err
}
