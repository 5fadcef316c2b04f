package runner

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"sync"

	"github.com/every/every/runner/internal/proc"
)

// wiring makes the descriptors of one process. The first failure is kept in err.
type wiring struct {
	null *os.File
	// background is the job's, for a run. It is nil for a hook.
	background *background

	backgroundOutput io.Writer
	streams          []*proc.Stream
	err              error
}

// forRun returns the stdin, stdout and stderr of a run.
func (w *wiring) forRun(job *Job, out Output, seen *inspection) [3]uintptr {
	w.backgroundOutput = out.Background
	var stdin uintptr
	if job.Input != nil {
		stdin = w.feed(bytes.NewReader(job.Input))
	} else {
		stdin = cmp.Or(job.Stdin, w.null).Fd()
	}
	stdout := seen.stdout.tee(blocking(out.Stdout))
	var both uintptr
	switch {
	case job.PTY:
		both = w.keep(proc.CaptureTerminal(cmp.Or(stdout, io.Discard), cmp.Or(out.Cols, 80), cmp.Or(out.Rows, 24)))
	case out.Merge && job.Hold == 0 && (!job.compares() || job.Rules.CompareAll):
		both = w.output(stdout)
	default:
		return [3]uintptr{stdin, w.output(stdout), w.output(seen.stderr.tee(blocking(out.Stderr)))}
	}
	return [3]uintptr{stdin, both, both}
}

// blocking returns dst, made to wait for room if it is a file.
func blocking(dst io.Writer) io.Writer {
	if file, ok := dst.(*os.File); ok {
		return proc.BlockingWriter{File: file}
	}
	return dst
}

func (w *wiring) feed(data io.Reader) uintptr { return w.keep(proc.Feed(data)) }

// output returns a descriptor that leads to dst: its own, if it is a file.
func (w *wiring) output(dst io.Writer) uintptr {
	switch dst := blocking(dst).(type) {
	case nil:
		return w.null.Fd()
	case proc.BlockingWriter:
		return dst.File.Fd()
	default:
		return w.keep(proc.Capture(dst))
	}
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
		if w.background != nil && w.backgroundOutput != nil {
			w.background.add(s.Redirect(w.backgroundOutput))
		} else {
			s.Close()
		}
	}
}

// background is the copying to [Output.Background] that a job's ended runs have
// left going. The zero value is ready to use.
type background struct {
	mu    sync.Mutex
	stops []func()
}

func (b *background) add(stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stops = append(b.stops, stop)
}

// stop ends the copying, and returns once nothing more will be written.
func (b *background) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, stop := range b.stops {
		stop()
	}
	b.stops = nil
}
