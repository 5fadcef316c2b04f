package runner

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/every/every/runner/internal/proc"
)

// wiring makes the descriptors of one process. The first failure is kept in err.
type wiring struct {
	null    *os.File
	streams []*proc.Stream
	err     error
}

// forRun returns the stdin, stdout and stderr of a run.
func (w *wiring) forRun(job *Job, out Output, seen *inspection) [3]uintptr {
	var stdin uintptr
	if job.Input != nil {
		stdin = w.feed(bytes.NewReader(job.Input))
	} else {
		stdin = cmp.Or(job.Stdin, w.null).Fd()
	}
	stdout := seen.stdout.tee(out.Stdout)
	var both uintptr
	switch {
	case job.PTY:
		both = w.keep(proc.CaptureTerminal(cmp.Or(stdout, io.Discard), cmp.Or(out.Cols, 80), cmp.Or(out.Rows, 24)))
	case out.Merge && job.Hold == 0 && (!job.compares() || job.Rules.CompareAll):
		both = w.output(stdout)
	default:
		return [3]uintptr{stdin, w.output(stdout), w.output(seen.stderr.tee(out.Stderr))}
	}
	return [3]uintptr{stdin, both, both}
}

func (w *wiring) feed(data io.Reader) uintptr { return w.keep(proc.Feed(data)) }

func (w *wiring) output(dst io.Writer) uintptr {
	switch dst := dst.(type) {
	case nil:
		return w.null.Fd()
	case *os.File:
		return dst.Fd()
	}
	return w.keep(proc.Capture(dst))
}

func (w *wiring) keep(s *proc.Stream, err error) uintptr {
	if err != nil {
		w.err = cmp.Or(w.err, err)
		return w.null.Fd()
	}
	w.streams = append(w.streams, s)
	return s.Theirs()
}

// close returns once all that the process wrote has been delivered.
func (w *wiring) close() {
	for _, s := range w.streams {
		s.Close()
	}
}
