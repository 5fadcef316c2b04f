package output

import (
	"bytes"
	"time"
)

// lines writes one stream of one run, with a prefix on each line. It is for one
// goroutine at a time.
type lines struct {
	to     *stream
	prefix func(dst []byte) []byte
	// holdBack is how much of an unfinished line is kept back, so that others
	// cannot break into it. If more comes and they do, the rest is a new line.
	holdBack int64

	pending []byte // prefixed, unless it continues a line
	midLine bool   // the next byte does not begin a line
	resumes bool   // pending continues a line that was written unfinished
}

// batch bounds what prefixes can make of one write.
const batch = 64 << 10

func (l *lines) Write(p []byte) (int, error) {
	whole := 0 // how much of pending is whole lines
	var prefix []byte
	for line := range bytes.Lines(p) {
		if !l.midLine {
			if prefix == nil {
				prefix = l.prefix(nil)
			}
			l.pending = append(l.pending, prefix...)
		}
		l.pending = append(l.pending, line...)
		l.midLine = line[len(line)-1] != '\n'
		if !l.midLine {
			whole = len(l.pending)
		}
		if whole > batch {
			l.flush(whole)
			whole = 0
		}
	}
	if int64(len(l.pending)-whole) > l.holdBack {
		whole = len(l.pending)
	}
	l.flush(whole)
	return len(p), nil
}

func (l *lines) flush(n int) {
	if n == 0 {
		return
	}
	l.to.mu.Lock()
	defer l.to.mu.Unlock()
	text := l.pending[:n]
	if l.resumes && l.to.open != l {
		// Somebody has ended the line for us.
		if rest, ended := bytes.CutPrefix(text, []byte("\n")); ended {
			text = rest
		} else {
			l.to.put(l, l.prefix(nil))
		}
	}
	l.to.put(l, text)
	l.resumes = l.pending[n-1] != '\n'
	l.pending = append(l.pending[:0], l.pending[n:]...)
}

// end finishes a last line that has no newline.
func (l *lines) end() {
	if l.midLine {
		_, _ = l.Write([]byte("\n"))
	}
}

func appendTimestamp(dst []byte, t time.Time) []byte {
	return append(t.AppendFormat(dst, "2006-01-02T15:04:05.000Z07:00"), ' ')
}
