package screen_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

// A sudoer is an account that exists for one test, and may run only id as root.
type sudoer struct {
	home       string // holds a copy of the binary
	credential syscall.Credential
}

func newSudoer(t *testing.T) *sudoer {
	t.Helper()
	if os.Getenv("CI") == "" && os.Getenv("EVERY_TEST_SUDO") == "" {
		t.Skip("this adds an account for a moment; set EVERY_TEST_SUDO=1 and run it as root")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(input string, words ...string) {
		t.Helper()
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Stdin = strings.NewReader(input)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", words[0], err, out)
		}
	}
	home, err := os.MkdirTemp("", "every-sudoer-")
	must(err)
	t.Cleanup(func() { os.RemoveAll(home) })
	must(os.Chmod(home, 0o755))
	run("", "install", "-m", "755", testbed.Binary(), home)

	name := fmt.Sprint("every-test-", os.Getpid())
	run("", "useradd", "--no-create-home", "--no-log-init", "--home-dir", home, "--shell", "/usr/sbin/nologin", name)
	t.Cleanup(func() { run("", "userdel", "--force", name) })
	run(name+":"+password, "chpasswd")
	rules := filepath.Join("/etc/sudoers.d", name)
	t.Cleanup(func() { os.Remove(rules) })
	must(os.WriteFile(rules, fmt.Appendf(nil,
		"Defaults:%[1]s use_pty, !fqdn, lecture=never, timestampdir=%[2]s/tickets\n%[1]s ALL=(root) /usr/bin/id\n", name, home), 0o440))

	account, err := user.Lookup(name)
	must(err)
	uid, err := strconv.ParseUint(account.Uid, 10, 32)
	must(err)
	gid, err := strconv.ParseUint(account.Gid, 10, 32)
	must(err)
	return &sudoer{home, syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
}

// start runs line on a new terminal, for which there is no ticket yet.
func (s *sudoer) start(t *testing.T, line string) *view {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Dir, cmd.SysProcAttr = s.home, &syscall.SysProcAttr{Credential: &s.credential}
	cmd.Env = testbed.Env("HOME="+s.home, "SUDO_PROMPT=Password:")
	return start(t, cmd)
}

func TestSudoWorksAsUnderWatch(t *testing.T) {
	t.Parallel()
	account := newSudoer(t)
	requireProgram(t, "sudo")
	requireProgram(t, "watch")
	const command = `'echo "run $$ as $(sudo id -un)"; sudo id'`
	for _, watcher := range []string{"watch -n 0.2", "./every watch -n 0.2", "./every 200ms --watch"} {
		for name, before := range map[string]string{"with a ticket": "sudo -v && ", "without one": ""} {
			t.Run(watcher+" "+name, func(t *testing.T) {
				v := account.start(t, before+"exec "+watcher+" "+command)
				v.WaitText("Password:")
				v.Send(password + "\n")
				runs := map[string]bool{}
				v.WaitFor("three runs as root", func(s testbed.Screen) bool {
					if s.Alternate && strings.HasSuffix(s.Lines[2], " as root") && strings.HasPrefix(s.Lines[3], "uid=0(root)") {
						runs[s.Lines[2]] = true
					}
					return len(runs) == 3
				})
				if raw := v.Raw(); strings.Count(raw, "Password:") != 1 || strings.Contains(raw, "secret") {
					t.Errorf("the password was shown, or asked for again:\n%q", raw)
				}
				if !strings.HasPrefix(watcher, "watch") {
					v.Send("q")
					v.wantExit(0)
				}
			})
		}
	}
}
