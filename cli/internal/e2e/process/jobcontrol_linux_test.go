//go:build !portable

package process_test

import (
	"testing"
)

// timeout(1) is such a command: it does not stop when its child does.
func TestPromptBehindACommandThatIgnoresJobControl(t *testing.T) {
	t.Parallel()
	need(t, "timeout")
	s := newScene(t).every("--after", "0", "timeout", "600", "ask")
	s.answer("1", "secret")
	s.wantExit(0)
}

func TestShellSeesAnOrdinaryStop(t *testing.T) {
	t.Parallel()
	s := newScene(t).interactive("every 1h nap")
	s.pid("run.pid")
	s.Send(ctrlZ)
	s.enter("echo stopped by $(kill -l $?)")
	s.WaitText("stopped by TSTP")
}
