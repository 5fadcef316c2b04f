package text

import (
	"slices"
	"sync"
	"unsafe"
)

const (
	typicalPage = 24 // chunks
	maxPage     = 96
	pointerSize = int64(unsafe.Sizeof(uintptr(0)))
)

// A page is a run of chunks. Pages are shared as chunks are, so that an entry
// need not even list the chunks that did not change.
type page struct {
	chunks []*chunk
}

// An Entry is one output in a History, with what its owner knows of it.
type Entry[Info any] struct {
	Info  Info
	pages []*page
	cut   bool
	frees int64 // bytes that the next entry does not share; set once there is one
}

// Text returns the entry's output.
func (e *Entry[Info]) Text() *Text {
	var chunks []*chunk
	for _, p := range e.pages {
		chunks = append(chunks, p.chunks...)
	}
	return newText(chunks, e.cut)
}

// A History is a series of outputs within a budget of memory. The oldest go
// first, and the newest always stays. Entries are numbered from 0, and keep
// their numbers. It is safe for concurrent use.
type History[Info any] struct {
	Budget int64 // bytes

	mu      sync.Mutex // guards the rest
	first   int
	entries []*Entry[Info]
	size    int64 // of all entries but the newest
}

// Range returns the numbers of the oldest and newest entries. The second is
// the smaller if there are none.
func (h *History[Info]) Range() (oldest, newest int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.first, h.first + len(h.entries) - 1
}

// At returns entry n, or nil if it has gone or is yet to come.
func (h *History[Info]) At(n int) *Entry[Info] {
	h.mu.Lock()
	defer h.mu.Unlock()
	n -= h.first
	if n >= 0 && n < len(h.entries) {
		return h.entries[n]
	}
	return nil
}

// Add makes t the newest entry.
func (h *History[Info]) Add(t *Text, info Info) {
	h.mu.Lock()
	defer h.mu.Unlock()
	entry := &Entry[Info]{Info: info, cut: t.Cut}
	var last *Entry[Info]
	known := map[*chunk]*page{}
	if n := len(h.entries); n > 0 {
		last = h.entries[n-1]
		for _, p := range last.pages {
			known[p.chunks[0]] = p
		}
	}
	entry.pages = paginate(t.chunks, known)
	if last != nil {
		last.frees = last.sizeBeyond(entry.pages)
		h.size += last.frees
	}
	h.entries = append(h.entries, entry)
	whole := entry.sizeBeyond(nil)
	for len(h.entries) > 1 && h.size+whole > h.Budget {
		h.size -= h.entries[0].frees
		h.entries[0] = nil
		h.entries = h.entries[1:]
		h.first++
	}
}

func paginate(chunks []*chunk, known map[*chunk]*page) (pages []*page) {
	start := 0
	for i, c := range chunks {
		if c.hash%typicalPage != 0 && i+1-start < maxPage && i+1 < len(chunks) {
			continue
		}
		p := known[chunks[start]]
		if p == nil || !slices.Equal(p.chunks, chunks[start:i+1]) {
			p = &page{chunks: slices.Clone(chunks[start : i+1])}
		}
		pages = append(pages, p)
		start = i + 1
	}
	return pages
}

// sizeBeyond returns the bytes that e needs, apart from those in kept.
func (e *Entry[Info]) sizeBeyond(kept []*page) int64 {
	size := int64(unsafe.Sizeof(*e)) + pointerSize*int64(1+cap(e.pages))
	mine := make(map[*page]bool, len(e.pages))
	for _, p := range e.pages {
		mine[p] = true
	}
	counted := map[*chunk]bool{}
	for _, p := range kept {
		if !mine[p] {
			for _, c := range p.chunks {
				counted[c] = true
			}
		}
	}
	for _, p := range kept {
		delete(mine, p)
	}
	for p := range mine {
		size += int64(unsafe.Sizeof(*p)) + pointerSize*int64(cap(p.chunks))
		for _, c := range p.chunks {
			if !counted[c] {
				size += c.size()
				counted[c] = true
			}
		}
	}
	return size
}
