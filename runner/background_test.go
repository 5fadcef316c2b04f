package runner

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

type channelWriter chan string

func (w channelWriter) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func TestBackgroundOutputComesAfterTheRun(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	own, late := make(channelWriter, 10), make(channelWriter, 10)
	newRig(t, Config{}).startWith(Job{
		Command:   Command{Words: []string{`cat "$FIFO" &`}, Settings: []string{"FIFO=" + fifo}},
		Schedule:  Schedule{Kind: FixedDelay, Interval: hour},
		OnSuccess: `echo late >"$FIFO"`,
	}, Output{Stdout: own, Background: late})
	select {
	case text := <-late:
		equal(t, "the background output", text, "late\n")
	case text := <-own:
		t.Errorf("%q was taken as the run's own", text)
	case <-time.After(time.Minute):
		t.Error("the output never came")
	}
}
