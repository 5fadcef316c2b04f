// Package view is the full-screen view of a job's runs.
//
// Callers and the keyboard post updates to a queue. One goroutine applies them
// to a model and draws that on a grid of cells, which package display sends to
// the terminal from another. So neither a run nor a key ever waits for the screen.
package view

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/view/internal/display"
	"github.com/every/every/cli/internal/view/internal/text"
)

// A View owns the terminal on stdout until it is closed. Its methods may be
// called from any goroutine, and only Suspend and Close wait for the terminal.
type View struct {
	controls  Controls
	maxOutput int64
	log       *output // every run's output, under Follow
	wake      chan struct{}
	resized   chan os.Signal
	ctx       context.Context // done once closed
	cancel    func()
	failed    sync.Once

	posts    sync.Mutex // guards the next three, and is never held for long
	updates  []update
	current  *output
	previous *text.Text

	mu        sync.Mutex // guards the rest
	model     *model
	display   *display.Display // nil while we do not have the terminal
	suspended bool
	stale     bool // the model has changed since it was drawn
	broken    bool // the model cannot be trusted
}

// An update changes the model, on the view's goroutine.
type update func(*model)

// Open takes over the terminal on stdout. In the background it waits until it
// is brought to the foreground, while runs are recorded as usual.
func Open(opts Options, controls Controls) (*View, error) {
	v := &View{
		controls: controls, maxOutput: opts.MaxOutput, previous: new(text.Text),
		wake: make(chan struct{}, 1), resized: make(chan os.Signal, 1),
	}
	signal.Notify(v.resized, syscall.SIGWINCH)
	v.model = newModel(opts)
	v.model.resize(display.Size())
	if opts.Follow {
		v.log = v.newOutput()
		v.model.log = v.log
	}
	v.ctx, v.cancel = context.WithCancel(context.Background())
	if err := v.attach(); err != nil {
		signal.Stop(v.resized)
		v.cancel()
		return nil, fmt.Errorf("cannot open the full-screen view: %w", err)
	}
	go v.loop()
	return v, nil
}

// Size returns the size of the whole terminal, which is what watch(1) tells its command.
func (v *View) Size() (cols, rows int) { return display.Size() }

// Waiting says when the next run is due: the zero time if none is.
func (v *View) Waiting(next time.Time) { v.post(func(m *model) { m.expect(next) }) }

// Begin announces a run, and returns the writer for both its streams. Writes
// may be concurrent, never fail, and never wait for the screen.
func (v *View) Begin(number int, started time.Time) io.Writer {
	v.posts.Lock()
	out := v.newOutput()
	out.unseen.Store(true) // so that writes wake nobody unless the run proves slow
	v.current = out
	v.posts.Unlock()
	v.post(func(m *model) { m.begin(number, started, out) })
	if v.log != nil {
		return io.MultiWriter(out, v.log)
	}
	return out
}

// End announces the end of the run that began last.
func (v *View) End(result Result) {
	v.posts.Lock()
	if v.current == nil {
		v.posts.Unlock()
		return
	}
	whole := v.current.builder.Text()
	v.current, v.previous = nil, whole
	v.posts.Unlock()
	now := time.Now()
	v.post(func(m *model) { m.end(whole, result, now) })
}

// Notice shows one of our own messages in the footer.
func (v *View) Notice(text string) {
	now := time.Now()
	v.post(func(m *model) { m.notice = message{text, now.Add(noticeTime)} })
}

// Hold shows message until the next key, at which the channel is closed. It is
// also closed if keys cannot be read, or when the view closes.
func (v *View) Hold(message string) <-chan struct{} {
	ctx, release := context.WithCancel(v.ctx)
	v.post(func(m *model) { m.hold(message, release) })
	return ctx.Done()
}

// Suspend gives the terminal back until Resume.
func (v *View) Suspend() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.suspended = true
	if v.display != nil {
		v.display.Close("")
		v.display = nil
	}
}

// Resume takes the terminal again, as soon as we are in the foreground.
func (v *View) Resume() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.suspended = false
	v.nudge()
}

// Close restores the terminal and prints the output that was on screen. It
// gives up on a terminal that takes no output. Later calls do nothing.
func (v *View) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.ctx.Err() != nil {
		return
	}
	v.cancel()
	signal.Stop(v.resized)
	parting := ""
	defer func() { // even if the model panics
		if v.display != nil {
			v.display.Close(parting)
		} else {
			display.Print(parting)
		}
	}()
	if !v.broken {
		v.catchUp()
		parting = v.model.parting(time.Now())
	}
}

func (v *View) post(u update) {
	if v.ctx.Err() != nil {
		return
	}
	v.posts.Lock()
	v.updates = append(v.updates, u)
	v.posts.Unlock()
	v.nudge()
}

func (v *View) nudge() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// An output takes what a command writes.
type output struct {
	builder *text.Builder
	unseen  atomic.Bool // there is more than the last snapshot had
	nudge   func()
}

func (v *View) newOutput() *output {
	return &output{builder: text.NewBuilder(v.maxOutput, v.previous), nudge: v.nudge}
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.builder.Write(p)
	if !o.unseen.Swap(true) {
		o.nudge()
	}
	return n, err
}

func (o *output) snapshot() *text.Text {
	o.unseen.Store(false)
	return o.builder.Text()
}
