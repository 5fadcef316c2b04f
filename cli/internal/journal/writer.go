package journal

import (
	"io"
	"os"
	"sync"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/problem"
)

// Options say what kind of job a [Writer] is for.
type Options struct {
	// JSON keeps each line of the output in one part, and gives [Notes] a file.
	JSON bool
	// Overlap says that several runs may write at once.
	Overlap bool
	// Changed is called after each write. It must not block.
	Changed func()
}

// A Writer appends to one job's history and logs. A job has one at a time. It is
// safe for concurrent use.
type Writer struct {
	dir     folder.Folder
	options Options

	turn sync.Mutex // held during [Writer.For]; taken before mu

	mu      sync.Mutex // guards the rest
	history *os.File
	logs    [streams]log
	owner   int   // the run that the logs are being written for, or 0
	newest  int   // the highest run that has begun
	lost    error // why output has been lost, if any ever has
}

// NewWriter returns a writer to the job's folder dir.
func NewWriter(dir folder.Folder, options Options) *Writer {
	w := &Writer{dir: dir, options: options}
	for stream := range streams {
		w.logs[stream] = log{dir: dir, stream: stream, indexed: options.Overlap}
	}
	w.logs[Output].wholeLines = options.JSON
	return w
}

// Begin writes the row of a run that is about to start. If it fails, the run
// should not start.
func (w *Writer) Begin(run *Run) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	run.from, err = w.next()
	if err != nil {
		return err
	}
	w.newest = run.Number
	return w.put(run)
}

// Update writes a run's row again.
func (w *Writer) Update(run *Run) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.put(run)
}

// Close writes a run's row for the last time.
func (w *Writer) Close(run *Run) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	run.to, err = w.next()
	if err != nil {
		return err
	}
	run.Closed = true
	return w.put(run)
}

// next needs mu.
func (w *Writer) next() (next [streams]position, err error) {
	next[Output], err = w.logs[Output].next()
	if err == nil && w.options.JSON {
		next[Notes], err = w.logs[Notes].next()
	}
	return next, problem.Cause(err)
}

// put needs mu.
func (w *Writer) put(run *Run) error {
	if run.Number <= w.newest-Capacity {
		return nil // a later run has its place
	}
	if w.history == nil {
		history, err := w.dir.Create(historyFile, os.O_WRONLY)
		if err != nil {
			return err
		}
		w.history = history
	}
	defer w.options.Changed()
	return writeRow(w.history, run)
}

// Logs returns the writers of the output and of the notes, which are one and the
// same unless the job prints JSON. They never fail, for a job must not end
// because its log cannot grow: [Writer.Idle] reports what was lost.
func (w *Writer) Logs() (output, notes io.Writer) {
	if w.options.JSON {
		return logWriter{w, Output}, logWriter{w, Notes}
	}
	return logWriter{w, Output}, logWriter{w, Output}
}

type logWriter struct {
	*Writer
	stream Stream
}

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.logs[w.stream].write(w.owner, p); err != nil {
		w.lost = problem.Cause(err)
	}
	w.options.Changed()
	return len(p), nil
}

// For calls f, and counts all that it writes to the logs as that run's, or with 0
// as no run's. Calls take turns.
func (w *Writer) For(run int, f func()) {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.mu.Lock()
	w.owner = run
	w.mu.Unlock()
	f()
}

// WriterFor returns a writer that calls dst within [Writer.For], or nil for nil.
func (w *Writer) WriterFor(run int, dst io.Writer) io.Writer {
	if dst == nil {
		return nil
	}
	return &runWriter{w, run, dst}
}

type runWriter struct {
	journal *Writer
	run     int
	dst     io.Writer
}

func (w *runWriter) Write(p []byte) (n int, err error) {
	w.journal.For(w.run, func() { n, err = w.dst.Write(p) })
	return n, err
}

// Idle closes the files until the next write, which in a JSON log begins a line.
// It returns why output has been lost, if any ever has.
func (w *Writer) Idle() error {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.history != nil {
		w.history.Close()
		w.history = nil
	}
	for i := range w.logs {
		if err := w.logs[i].close(); err != nil {
			w.lost = problem.Cause(err)
		}
	}
	return w.lost
}
