package runner

import (
	"bytes"
	"io"
	"sync"
)

// Held is the end of one stream of a run's output. The zero value is empty.
type Held struct {
	chunks [][]byte
	skip   int // bytes of the first chunk that have been cut
	size   int64
	cut    int64
}

// Len returns how many bytes are held.
func (h *Held) Len() int64 { return h.size }

// Cut returns how many bytes came before those that are held.
func (h *Held) Cut() int64 { return h.cut }

// Reader returns a new reader of the bytes that are held.
func (h *Held) Reader() io.Reader {
	readers := make([]io.Reader, len(h.chunks))
	for i, chunk := range h.chunks {
		if i == 0 {
			chunk = chunk[h.skip:]
		}
		readers[i] = bytes.NewReader(chunk)
	}
	return io.MultiReader(readers...)
}

const chunkSize = 64 << 10

// A holder keeps the ends of both streams within one limit. The longer is cut
// first, so a flood on one does not push out the other.
type holder struct {
	limit int64

	mu             sync.Mutex // guards the rest
	stdout, stderr Held
	spare          []byte // a chunk that was cut, to use again
}

func (h *holder) keepStdout(p []byte) { h.keep(&h.stdout, p) }
func (h *holder) keepStderr(p []byte) { h.keep(&h.stderr, p) }

func (h *holder) keep(stream *Held, p []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.grow(stream, p)
	// Each stream may have half of the limit, and whatever the other leaves.
	stdout := min(h.stdout.size, max(h.limit-h.limit/2, h.limit-h.stderr.size))
	h.shrink(&h.stdout, stdout)
	h.shrink(&h.stderr, h.limit-stdout)
}

func (h *holder) grow(stream *Held, p []byte) {
	stream.size += int64(len(p))
	for len(p) > 0 {
		if n := len(stream.chunks); n == 0 || len(stream.chunks[n-1]) == chunkSize {
			stream.chunks = append(stream.chunks, h.newChunk(n == 0))
		}
		last := &stream.chunks[len(stream.chunks)-1]
		n := min(len(p), chunkSize-len(*last))
		*last, p = append(*last, p[:n]...), p[n:]
	}
}

// newChunk starts small if it is the stream's first: most output is short.
func (h *holder) newChunk(first bool) []byte {
	chunk := h.spare[:0]
	h.spare = nil
	if chunk == nil && !first {
		return make([]byte, 0, chunkSize)
	}
	return chunk
}

// shrink cuts the start of stream, leaving at most size bytes.
func (h *holder) shrink(stream *Held, size int64) {
	for stream.size > size {
		first := stream.chunks[0]
		n := min(stream.size-size, int64(len(first)-stream.skip))
		stream.size -= n
		stream.cut += n
		stream.skip += int(n)
		if stream.skip == len(first) {
			h.spare = first
			stream.chunks, stream.skip = stream.chunks[1:], 0
		}
	}
}
