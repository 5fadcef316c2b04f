package testbed

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func sh(t *testing.T, script string) *Terminal {
	return Start(t, exec.Command("sh", "-c", script), 40, 5)
}

func TestKeysStylesAndStatus(t *testing.T) {
	term := sh(t, `printf 'name? '; read name; printf '\033[1;31m%s\033[m \033]8;;file:///x\033\\link' "$name"; exit 3`)
	term.WaitText("name?")
	if got := term.Foreground(); got != term.Pid() {
		t.Errorf("foreground group %d, want %d", got, term.Pid())
	}
	term.Send("ada\n")
	if got := term.Wait(); got != 3 {
		t.Errorf("status %d, want 3", got)
	}
	screen := term.Screen()
	if got := screen.StyleOf("ada link"); got != (Style{Fg: "1", Bold: true}) {
		t.Errorf("style %+v in\n%s", got, screen)
	}
	if got := screen.StyleOf("link").Link; got != "file:///x" {
		t.Errorf("link %q", got)
	}
	if !term.Restored() {
		t.Error("an untouched terminal is not restored")
	}
}

func TestResizeModesAndSignal(t *testing.T) {
	term := sh(t, `stty -echo; printf '\033[?1049hready\n'; read x; stty size; exec sleep 1000`)
	if !term.WaitText("ready").Alternate || term.Modes().Lflag&syscall.ECHO != 0 || term.Restored() {
		t.Error("the changes to the terminal went unseen")
	}
	term.Resize(50, 7)
	term.Send("\n")
	term.WaitText("7 50")
	term.Signal(syscall.SIGTERM)
	if got := term.Wait(); got != 143 {
		t.Errorf("status %d, want 143", got)
	}
}

func TestScrollback(t *testing.T) {
	term := sh(t, `printf '%s\n' 1 2 3 4 5 6`)
	term.Wait()
	if got := term.Scrollback(); !slices.Equal(got, []string{"1", "2"}) {
		t.Errorf("scrollback %q", got)
	}
	if !strings.HasPrefix(term.Raw(), "1\r\n2\r\n") {
		t.Errorf("raw %q", term.Raw())
	}
}

func TestCleanupLeavesNoProcess(t *testing.T) {
	var pid string
	t.Run("session", func(t *testing.T) {
		screen := sh(t, `trap '' HUP; set -m; sleep 1000 & echo $! up; wait`).WaitText(" up")
		pid = strings.Fields(screen.Lines[0])[0]
	})
	if _, err := strconv.Atoi(pid); err != nil {
		t.Fatal(err)
	}
	Eventually(t, "the background process to die", func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		return len(state) == 0 || strings.Contains(string(state), "Z")
	})
}
