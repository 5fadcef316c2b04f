package screen_test

import (
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRecordingToAFIFOWithNoReaderSaysSo(t *testing.T) {
	t.Parallel()
	cmd := every(t, "", "1h", "--record", "fifo", "true")
	if err := unix.Mkfifo(filepath.Join(cmd.Dir, "fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	v := start(t, cmd)
	v.wantExit(125)
	v.WaitText("cannot record to fifo: nothing is reading it")
}

func TestViewRefusesToRecordOverItself(t *testing.T) {
	t.Parallel()
	v := start(t, every(t, "", "1h", "--watch", "--record", "/dev/tty", "true"))
	v.wantExit(125)
	v.WaitText("--record to a terminal")
}
