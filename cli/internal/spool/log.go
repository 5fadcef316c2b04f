package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

// A Stream is one of a job's logs. It is stored in numbered parts, of which the
// last two are kept.
type Stream string

const (
	// Output is all that the job prints, unless that is JSON.
	Output Stream = "log."
	// Notes takes what would spoil JSON: our own words, and the output of hooks.
	Notes Stream = "notes."
)

const (
	// partSize is how large a part is at least, when the next is begun.
	partSize = 16 << 20
	// longestLine is how much more it takes, for the sake of ending with a line.
	longestLine = 1 << 20
	// ringDelay gathers writes, so that followers are not woken for each.
	ringDelay = 10 * time.Millisecond
)

func (stream Stream) part(id, n int) string {
	return jobDir(id) + "/" + string(stream) + strconv.Itoa(n)
}

func (s *Spool) parts(id int, stream Stream) ([]int, error) {
	names, err := s.names(jobDir(id))
	return numbered(names, string(stream)), err
}

// A Log appends to a stream. It is safe for concurrent use, and has a file open
// only from a write until the next Rest.
type Log struct {
	spool  *Spool
	id     int
	stream Stream
	// wholeLines says that no line may be split between parts, however long.
	wholeLines bool

	mu      sync.Mutex // guards the rest
	file    *os.File
	part    int
	size    int64
	midLine bool
	ringing bool
	err     error
}

// Log returns a writer to one of a job's streams. With wholeLines, the oldest
// part that is kept always begins with a line.
func (s *Spool) Log(id int, stream Stream, wholeLines bool) *Log {
	return &Log{spool: s, id: id, stream: stream, wholeLines: wholeLines}
}

// Write never fails, for a job must not end because its log cannot grow.
// [Log.Rest] reports what was lost.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.append(p); err != nil {
		l.err = cause(err)
	}
	if !l.ringing {
		l.ringing = true
		time.AfterFunc(ringDelay, l.ring)
	}
	return len(p), nil
}

func (l *Log) ring() {
	l.mu.Lock()
	l.ringing = false
	l.mu.Unlock()
	l.spool.ringFollowers(l.id)
}

func (l *Log) append(p []byte) error {
	for len(p) > 0 {
		if err := l.prepare(); err != nil {
			return err
		}
		piece := p
		if end := bytes.IndexByte(p, '\n'); l.size >= partSize && end >= 0 {
			piece = p[:end+1]
		}
		n, err := l.file.Write(piece)
		if n > 0 {
			l.size, l.midLine = l.size+int64(n), piece[n-1] != '\n'
		}
		if err != nil {
			return err
		}
		p = p[n:]
	}
	return nil
}

// prepare opens the part that the next byte belongs in.
func (l *Log) prepare() error {
	if l.file == nil {
		if err := l.reopen(); err != nil {
			return err
		}
	}
	if l.size < partSize || l.midLine && (l.wholeLines || l.size < partSize+longestLine) {
		return nil
	}
	l.close()
	if err := l.open(l.part + 1); err != nil {
		return err
	}
	_ = l.spool.root.Remove(l.stream.part(l.id, l.part-2)) // there may be none yet
	return nil
}

// reopen goes on from where the stream ends, which a crash or a full disk may
// have left in the middle of a line.
func (l *Log) reopen() error {
	parts, err := l.spool.parts(l.id, l.stream)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		return l.open(1)
	}
	if err := l.open(parts[len(parts)-1]); err != nil || !l.wholeLines || !l.midLine {
		return err
	}
	l.midLine = false
	_, err = l.file.WriteString("\n")
	return err
}

func (l *Log) open(part int) error {
	file, err := l.spool.create(l.stream.part(l.id, part), os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	l.file, l.part = file, part
	l.size, err = file.Seek(0, io.SeekEnd)
	last := []byte{'\n'}
	_, _ = file.ReadAt(last, l.size-1) // an empty part has none
	l.midLine = last[0] != '\n'
	return err
}

func (l *Log) close() {
	if l.file != nil {
		if err := l.file.Close(); err != nil {
			l.err = cause(err)
		}
		l.file = nil
	}
}

// Rest closes the file until the next write, which with wholeLines begins a
// line. It returns why output has been lost, if any ever has.
func (l *Log) Rest() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.close()
	return l.err
}

// A Tail reads a stream from the oldest part that is kept.
type Tail struct {
	// Skipped, if set, is called where output has been dropped to make room.
	Skipped func()

	spool  *Spool
	id     int
	stream Stream
	file   *os.File
	part   int
}

// Tail returns a reader of one of a job's streams. It must be closed.
func (s *Spool) Tail(id int, stream Stream) *Tail { return &Tail{spool: s, id: id, stream: stream} }

// Read returns [io.EOF] at the present end, and may be called again for more.
func (t *Tail) Read(p []byte) (int, error) {
	n, err := t.read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("cannot read the log of job %d: %w", t.id, cause(err))
	}
	return n, err
}

func (t *Tail) read(p []byte) (int, error) {
	for {
		// A part is complete once there is a later one, so look for that first.
		parts, err := t.spool.parts(t.id, t.stream)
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
		file, err := t.spool.root.Open(t.stream.part(t.id, parts[later]))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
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
