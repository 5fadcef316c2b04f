package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// leaf is a command that writes its pid to the file "leaf", and stays.
const leaf = `sh -c 'echo $$ > leaf; exec sleep 600'`

func TestStopReachesDescendantsOutsideTheGroup(t *testing.T) {
	for _, program := range []string{"timeout", "setsid", "bash"} {
		need(t, program)
	}
	for name, line := range map[string]string{
		"another group":        "timeout 600 " + leaf + " | cat",
		"another session":      "setsid -w " + leaf + "; true",
		"job control":          `bash -c 'set -m; "$@"; echo > continued' bash ` + leaf + "; true",
		"nested":               "setsid -w timeout 600 setsid -fw " + leaf + "; true",
		"below a group orphan": `(sh -c '"$@"; true' sh setsid -w ` + leaf + " &); sleep 600",
	} {
		t.Run(name, func(t *testing.T) {
			r := begin(t, shell(t, line))
			leaf := awaitProcess(t, r.dir, "leaf")
			r.Stop(syscall.SIGTERM)
			r.want(stoppedBy(syscall.SIGTERM))
			if isAlive(leaf) {
				t.Error("the descendant is alive")
			}
			if _, err := os.Stat(filepath.Join(r.dir, "continued")); err == nil {
				t.Error("the shell went on to its next command")
			}
		})
	}
}

func TestNotedDescendantIsKilledAfterLosingItsParent(t *testing.T) {
	need(t, "setsid")
	s := shell(t, "(trap '' TERM; exec setsid "+leaf+") & wait")
	s.Grace = 100 * time.Millisecond
	r := begin(t, s)
	leaf := awaitProcess(t, r.dir, "leaf")
	r.Stop(syscall.SIGTERM)
	if exit := r.wait(); !exit.Stopped || isAlive(leaf) {
		t.Errorf("it ended with %+v, and the descendant's being alive is %t", exit, isAlive(leaf))
	}
}

func TestStopLeavesDaemonsAndKeepersAlone(t *testing.T) {
	need(t, "setsid")
	need(t, "bash")
	for name, line := range map[string]string{
		"daemon": "(setsid " + leaf + " &); echo > ready; sleep 600",
		"keeper": fmt.Sprintf(`setsid bash -c 'exec -a "%s" sh -c "\"\$@\"; true" sh "$@"' bash %s & echo > ready; wait`, keeperName, leaf),
	} {
		t.Run(name, func(t *testing.T) {
			r := begin(t, shell(t, line))
			leaf := awaitProcess(t, r.dir, "leaf")
			awaitLine(t, r.dir, "ready")
			r.Stop(syscall.SIGKILL)
			r.want(stoppedBy(syscall.SIGKILL))
			if !isAlive(leaf) || isStopped(leaf.pid) {
				t.Error("it was signalled")
			}
		})
	}
}

// A stop at any instant must catch what is just leaving the group.
func TestStopWhileDescendantsAreForking(t *testing.T) {
	need(t, "setsid")
	mark := fmt.Sprintf("600.%d", os.Getpid())
	for i := range 40 {
		r := begin(t, shell(t, fmt.Sprintf(`setsid -w sh -c 'for i in 1 2 3 4; do setsid sleep %s & done; wait'; true`, mark)))
		time.Sleep(time.Duration(i) * 200 * time.Microsecond)
		r.Stop(syscall.SIGTERM)
		r.wait()
	}
	wantNoneWith(t, mark)
}

// What outlives the command gets TERM, and may be forking just then.
func TestStopWhileASurvivorOfTheFirstSignalIsForking(t *testing.T) {
	need(t, "bash")
	mark := fmt.Sprintf("601.%d", os.Getpid())
	for i := range 20 {
		r := begin(t, shell(t, fmt.Sprintf(`bash -c 'set -m; echo > ready; for i in {1..6}; do sleep %s & done; wait'; true`, mark)))
		awaitLine(t, r.dir, "ready")
		time.Sleep(time.Duration(i) * 100 * time.Microsecond)
		r.Stop(syscall.SIGQUIT) // which bash ignores
		r.wait()
	}
	wantNoneWith(t, mark)
}

// wantNoneWith kills each process that has mark among its arguments, and fails the test.
func wantNoneWith(t *testing.T, mark string) {
	t.Helper()
	pids, err := listPids()
	check(t, err)
	for _, pid := range pids {
		if args, _ := readProcFile(pid, "cmdline", make([]byte, 256)); strings.Contains(string(args), mark) {
			t.Errorf("%q is left", args)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func TestTrackedDescendantIsKnownAfterTheLeaderDies(t *testing.T) {
	need(t, "setsid")
	r := begin(t, shell(t, "setsid "+leaf+" & wait"))
	leaf := awaitProcess(t, r.dir, "leaf")
	r.trackDescendants()
	eventually(t, "the descendant to be noted", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.tracked != nil && r.tracked.hasOutsiders()
	})
	r.signal(syscall.SIGKILL)
	r.wait()
	r.tracked.signal(syscall.SIGTERM)
	eventually(t, "the descendant to end", func() bool { return !isAlive(leaf) })
}

func TestGroupGetsTermIfWeAreKilled(t *testing.T) {
	const member = `sh -c 'trap "echo TERM > got; exit" TERM; trap "" HUP; echo $$ > member; while :; do sleep 0.05; done'`
	for name, suspend := range map[string]func(*run){
		"running":   func(*run) {},
		"suspended": func(r *run) { r.pause(syscall.SIGSTOP) },
		"stopped by another process": func(r *run) {
			_ = syscall.Kill(-r.Pid(), syscall.SIGSTOP)
			eventually(r.t, "the stop to be seen", func() bool {
				r.mu.Lock()
				defer r.mu.Unlock()
				return r.contOnDeath != nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			if isIsolated() {
				ended := shell(t, "sleep 600 & echo $! > background")
				ended.Dir = "."
				begin(t, ended).want(Exit{})
				s := shell(t, member+" | cat")
				s.Dir = "."
				r := begin(t, s)
				awaitLine(t, ".", "member")
				suspend(r)
				check(t, os.WriteFile("ready", []byte("\n"), 0o600))
				r.wait()
				return
			}
			cmd := isolate(t, "")
			cmd.Dir = t.TempDir()
			cmd.Env = append(cmd.Env, "TMPDIR="+cmd.Dir)
			check(t, cmd.Start())
			background := awaitProcess(t, cmd.Dir, "background")
			member := awaitProcess(t, cmd.Dir, "member")
			awaitLine(t, cmd.Dir, "ready")
			check(t, cmd.Process.Kill())
			_ = cmd.Wait()
			awaitLine(t, cmd.Dir, "got")
			eventually(t, "the member to end", func() bool { return !isAlive(member) })
			if !isAlive(background) {
				t.Error("what an earlier run left in the background was signalled too")
			}
		})
	}
}
