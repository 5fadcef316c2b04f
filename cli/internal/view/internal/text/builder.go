package text

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// Sizes, in bytes.
const (
	minChunk     = 256
	typicalExtra = 768 // a chunk's mean size beyond minChunk
	maxChunk     = 4096
	maxLine      = 64 << 10 // a longer line is shown in pieces, so that no frame is slow
	maxSequence  = 48       // covers any sequence that sets a style
)

// A Builder gathers output as it arrives. It is safe for concurrent use.
type Builder struct {
	limit int64

	mu     sync.Mutex
	known  map[uint64]*chunk // chunks worth sharing, by hash
	chunks []*chunk
	size   int64 // of chunks
	cut    bool
	open   []byte // what follows chunks
	line   int    // where in open the unfinished line starts
}

// NewBuilder returns a Builder that keeps the last limit bytes, or everything
// if limit is 0, and shares what it can with previous.
func NewBuilder(limit int64, previous *Text) *Builder {
	b := &Builder{limit: limit, known: make(map[uint64]*chunk, len(previous.chunks))}
	for _, c := range previous.chunks {
		b.known[c.hash] = c
	}
	return b
}

// Write adds p. It never fails, and the result does not depend on how the
// output is divided between calls.
func (b *Builder) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for rest := p; len(rest) > 0; {
		if len(b.open)-b.line == maxLine {
			b.shortenLine()
		}
		piece := rest[:min(len(rest), maxLine-(len(b.open)-b.line))]
		end := bytes.IndexByte(piece, '\n')
		if end >= 0 {
			piece = piece[:end+1]
		}
		b.open, rest = append(b.open, piece...), rest[len(piece):]
		if end >= 0 {
			b.endLine()
		}
	}
	return len(p), nil
}

func (b *Builder) endLine() {
	line := b.open[b.line:]
	b.line = len(b.open)
	if b.line >= maxChunk || b.line >= minChunk && xxhash.Sum64(line)%typicalExtra < uint64(len(line)) {
		b.seal(b.line)
	}
}

// shortenLine makes room in a line that has reached maxLine. A progress bar
// loses early states, which it has overwritten; any other line is broken.
func (b *Builder) shortenLine() {
	line := b.open[b.line:]
	if i := bytes.IndexByte(line[maxLine/2:maxLine*3/4], '\r'); i >= 0 {
		b.open = slices.Delete(b.open, b.line, b.line+maxLine/2+i)
		return
	}
	end := len(b.open) - 1
	for end > len(b.open)-utf8.UTFMax && !utf8.RuneStart(b.open[end]) {
		end--
	}
	if i := bytes.LastIndexByte(b.open[end-maxSequence:end], '\x1b'); i >= 0 {
		end += i - maxSequence
	}
	b.seal(end)
}

// seal makes a chunk of the first n bytes of open.
func (b *Builder) seal(n int) {
	b.chunks = append(b.chunks, b.share(b.open[:n]))
	b.size += int64(n)
	b.open, b.line = slices.Delete(b.open, 0, n), 0
	for b.limit > 0 && b.size-int64(len(b.chunks[0].data)) >= b.limit {
		b.size -= int64(len(b.chunks[0].data))
		b.chunks[0], b.chunks, b.cut = nil, b.chunks[1:], true
	}
}

// share returns a chunk that holds data: one of the previous run's, or the one
// just before, if it can.
func (b *Builder) share(data []byte) *chunk {
	if n := len(b.chunks); n > 0 && b.chunks[n-1].data == string(data) {
		return b.chunks[n-1]
	}
	if c := b.known[xxhash.Sum64(data)]; c != nil && c.data == string(data) {
		return c
	}
	return newChunk(string(data))
}

func newChunk(data string) *chunk {
	return &chunk{data: data, hash: xxhash.Sum64String(data), lines: strings.Count(data[:len(data)-1], "\n") + 1}
}

// Text returns the output so far.
func (b *Builder) Text() *Text {
	b.mu.Lock()
	defer b.mu.Unlock()
	chunks := append(make([]*chunk, 0, len(b.chunks)+1), b.chunks...)
	if len(b.open) > 0 {
		chunks = append(chunks, b.share(b.open))
	}
	excess := b.size + int64(len(b.open)) - b.limit
	if b.limit <= 0 || excess <= 0 {
		return newText(chunks, b.cut)
	}
	for ; excess >= int64(len(chunks[0].data)); chunks = chunks[1:] {
		excess -= int64(len(chunks[0].data))
	}
	if data := chunks[0].data; excess > 0 {
		// Start at a whole line if that leaves any.
		if i := strings.IndexByte(data[excess-1:len(data)-1], '\n'); i >= 0 {
			excess += int64(i)
		}
		chunks[0] = newChunk(strings.Clone(data[excess:]))
	}
	return newText(chunks, true)
}
