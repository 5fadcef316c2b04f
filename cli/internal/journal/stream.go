package journal

import (
	"strconv"

	"github.com/every/every/cli/internal/folder"
)

// A Stream is one of a job's logs. It is stored in numbered parts, of which the
// last two are kept.
type Stream int

const (
	// Output is all that the job prints, unless that is JSON.
	Output Stream = iota
	// Notes takes what would spoil JSON: our own words, and the output of hooks.
	Notes

	streams
)

func (s Stream) prefix() string { return [...]string{"log.", "notes."}[s] }

func (s Stream) part(n int) string { return s.prefix() + strconv.Itoa(n) }

// index names the file that says which run wrote which bytes of a part. Only a
// job whose runs overlap has one.
func (s Stream) index(n int) string { return s.part(n) + ".index" }

// A position is a place in a stream.
type position struct {
	part   int
	offset int64
}

func (p position) before(other position) bool {
	return p.part < other.part || p.part == other.part && p.offset < other.offset
}

// end returns the position after the last byte of the stream.
func (s Stream) end(dir folder.Folder) (position, error) {
	parts, err := dir.Numbered(s.prefix())
	if len(parts) == 0 {
		return position{part: 1}, err
	}
	last := parts[len(parts)-1]
	stat, err := dir.Stat(s.part(last))
	return position{last, stat.Size}, err
}

// A mark is one entry of an index: the bytes from its offset up to the next
// mark's are one run's. It holds the low bits of that run's number, which are
// enough to tell apart runs that overlap.
type mark uint64

const (
	markSize  = 8
	ownerBits = 24
	ownerMask = 1<<ownerBits - 1
)

func newMark(offset int64, run int) mark { return mark(offset)<<ownerBits | mark(run&ownerMask) }

func (m mark) offset() int64 { return int64(m >> ownerBits) }

func (m mark) belongsTo(run int) bool { return int(m&ownerMask) == run&ownerMask }
