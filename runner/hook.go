package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/every/every/runner/internal/proc"
)

// A hook is a shell line to run after a run.
type hook struct {
	name     string
	line     string
	failures int // its EVERY_FAILURES
}

// hooksAfter returns the hooks that a run calls for, in order.
func (j *Job) hooksAfter(r *report) (hooks []hook) {
	add := func(applies bool, h hook) {
		if applies && h.line != "" {
			hooks = append(hooks, h)
		}
	}
	add(r.Failed(), hook{"on-failure", j.OnFailure, r.Progress.Failures})
	add(r.succeeded(), hook{"on-success", j.OnSuccess, 0})
	add(r.succeeded() && r.failuresBefore > 0, hook{"on-recover", j.OnRecover, r.failuresBefore})
	add(r.Changed && !r.Stopped, hook{"on-change", j.OnChange, r.Progress.Failures})
	return hooks
}

// runHooks runs the hooks that a run calls for, and reports those that fail.
func (j *activeJob) runHooks(a *attempt, after *report, out Output) {
	stderr := tempFile{content: &after.Stderr}
	defer stderr.remove()
	for _, h := range j.job.hooksAfter(after) {
		if err := j.runHook(a, h, after, out, &stderr); err != nil {
			j.notice(fmt.Errorf("the %s hook failed after run %d: %w", h.name, a.Number, err))
		}
	}
}

func (j *activeJob) runHook(a *attempt, h hook, after *report, out Output, stderr *tempFile) error {
	spec := j.newSpec()
	spec.Path, spec.Args = proc.Shell, []string{"sh", "-c", h.line}
	var streams wiring
	var p process
	start := func() (err error) {
		spec.Env = withSettings(withRun(j.command.environment(), &a.Run, h.failures), []string{
			"EVERY_EXIT=" + strconv.Itoa(after.Exit),
			"EVERY_DURATION_MS=" + strconv.FormatInt(after.Duration.Milliseconds(), 10),
			"EVERY_STDERR=" + stderr.pathOrNull(),
		})
		streams = wiring{null: j.runner.null}
		both := streams.output(out.Hooks)
		spec.Files = [3]uintptr{streams.feed(after.Stdout.Reader()), both, both}
		p, err = j.startProcess(a, &streams, func() (process, error) { return j.runner.launch(spec) })
		if err != nil {
			streams.close()
		}
		return err
	}

	err := start()
	if proc.IsShortage(err) {
		err = j.retry(err, func() bool { return j.pastDeadline || a.stopSignal() != 0 }, start)
	}
	if err != nil {
		if a.stopSignal() != 0 {
			return nil
		}
		return err
	}
	out.started(p)
	var r Result
	j.supervise(p, &r, func() bool { return a.stopSignal() != 0 })
	j.closeStreams(&streams)
	switch {
	case r.TimedOut:
		return errors.New("timed out")
	case r.Failed():
		return fmt.Errorf("exit status %d", r.Exit)
	}
	return nil
}

// A tempFile is a private file that is written when its path is first wanted.
type tempFile struct {
	content *Held
	path    string // "" until it has been written
}

// pathOrNull returns the file's absolute path, or that of the null device if the
// file cannot be written.
func (t *tempFile) pathOrNull() string {
	if t.path == "" && t.write() != nil {
		t.remove()
		return os.DevNull
	}
	return t.path
}

func (t *tempFile) write() error {
	dir, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "every-stderr-")
	if err != nil {
		return err
	}
	t.path = file.Name()
	_, err = io.Copy(file, t.content.Reader())
	return errors.Join(err, file.Close())
}

func (t *tempFile) remove() {
	if t.path != "" {
		_ = os.Remove(t.path) // a hook may have moved it
		t.path = ""
	}
}
