package runner

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"regexp"

	"github.com/cespare/xxhash/v2"
)

// An inspection reads along with one run's output, to hold, compare and match it.
type inspection struct {
	stdout, stderr reader
	holder         *holder
	matched        context.Context // done once a line has matched; nil with no pattern
}

func newInspection(job *Job, a *attempt) *inspection {
	in := new(inspection)
	rules := &job.Rules
	if job.Hold > 0 {
		in.holder = &holder{limit: job.Hold}
		in.stdout.hold, in.stderr.hold = in.holder.keepStdout, in.holder.keepStderr
	}
	if job.compares() {
		in.stdout.digest, in.stdout.ignore = xxhash.New(), rules.Ignore
		if rules.CompareAll {
			in.stderr.digest, in.stderr.ignore = xxhash.New(), rules.Ignore
		}
	}
	if rules.UntilMatch != nil {
		matched, found := context.WithCancel(context.Background())
		match := func(line []byte) {
			// What a run says once the deadline has stopped it comes too late.
			if rules.UntilMatch.Match(line) && a.stopSignal() == 0 {
				found()
			}
		}
		in.matched, in.stdout.match, in.stderr.match = matched, match, match
	}
	return in
}

func (in *inspection) hasMatched() bool { return in.matched != nil && in.matched.Err() != nil }

// afterMatch arranges for f to be called once a line has matched.
func (in *inspection) afterMatch(f func()) {
	if in.matched != nil {
		context.AfterFunc(in.matched, f)
	}
}

// complete adds the findings to r, when the output has ended.
func (in *inspection) complete(r *report) {
	stdout, stderr := in.stdout.finish(), in.stderr.finish()
	if in.stdout.digest != nil {
		r.digest = xxhash.Sum64(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, stdout), stderr)) | 1
	}
	if in.holder != nil {
		r.Stdout, r.Stderr = in.holder.stdout, in.holder.stderr
	}
	r.matched = in.hasMatched()
}

// A reader inspects one stream on its way to dst. Any of its parts may be nil.
type reader struct {
	dst     io.Writer
	hold    func([]byte)
	digest  *xxhash.Digest
	ignore  []*regexp.Regexp
	match   func(line []byte)
	partial []byte // the start of a line whose end has yet to come
}

// longestLine is the size of the pieces in which a longer line is taken.
const longestLine = 1 << 20

// tee returns the writer for a stream that is bound for dst: dst itself if
// there is nothing to inspect.
func (r *reader) tee(dst io.Writer) io.Writer {
	if r.hold == nil && r.digest == nil && r.match == nil {
		return dst
	}
	r.dst = dst
	return r
}

func (r *reader) Write(p []byte) (int, error) {
	if r.hold != nil {
		r.hold(p)
	}
	if r.digest != nil && len(r.ignore) == 0 {
		_, _ = r.digest.Write(p)
	}
	if r.match != nil || len(r.ignore) > 0 {
		r.split(p)
	}
	if r.dst == nil {
		return len(p), nil
	}
	return r.dst.Write(p)
}

// split cuts the stream into lines, in the same places however it arrives.
func (r *reader) split(p []byte) {
	for len(p) > 0 {
		room := longestLine - len(r.partial)
		end := bytes.IndexByte(p[:min(len(p), room+1)], '\n') + 1
		switch {
		case end == 0 && len(p) <= room:
			r.partial = append(r.partial, p...)
			return
		case end == 0:
			end = room
		}
		if len(r.partial) == 0 {
			r.line(p[:end])
		} else {
			r.partial = append(r.partial, p[:end]...)
			r.line(r.partial)
			r.partial = r.partial[:0]
		}
		p = p[end:]
	}
}

// line takes one line, with its end if it has one.
func (r *reader) line(line []byte) {
	text := bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	end := line[len(text):]
	if r.match != nil {
		r.match(text)
	}
	if len(r.ignore) > 0 {
		for _, pattern := range r.ignore {
			text = pattern.ReplaceAllLiteral(text, nil)
		}
		_, _ = r.digest.Write(text)
		_, _ = r.digest.Write(end)
	}
}

// finish takes the last line, and returns the stream's digest.
func (r *reader) finish() uint64 {
	if len(r.partial) > 0 {
		r.line(r.partial)
	}
	if r.digest == nil {
		return 0
	}
	return r.digest.Sum64()
}
