package proc

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"
)

func TestStopEndsTheGroup(t *testing.T) {
	r := begin(t, shell(t, "sleep 600 & echo $! > child; wait"))
	child := awaitProcess(t, r.dir, "child")
	r.Stop(syscall.SIGHUP)
	r.Stop(syscall.SIGTERM)
	if exit := r.wait(); !exit.Stopped || isAlive(child) {
		t.Errorf("it ended with %+v, and the child's being alive is %t", exit, isAlive(child))
	}
}

func TestStopGivesTimeToCleanUp(t *testing.T) {
	r := begin(t, shell(t, "trap 'sleep 0.1; exit 7' TERM; echo > ready; while :; do sleep 0.05; done"))
	awaitLine(t, r.dir, "ready")
	r.Stop(syscall.SIGTERM)
	r.want(Exit{Status: 7, Stopped: true})
}

func TestStopKillsAfterTheGrace(t *testing.T) {
	s := shell(t, "trap '' TERM; echo > ready; sleep 600")
	s.Grace = 20 * time.Millisecond
	s.Notice = func(err error) { t.Error(err) }
	r := begin(t, s)
	awaitLine(t, r.dir, "ready")
	r.Stop(syscall.SIGTERM)
	r.want(stoppedBy(syscall.SIGKILL))
}

func TestStopReachesASuspendedProcess(t *testing.T) {
	r := begin(t, shell(t, "kill -STOP $$"))
	eventually(t, "the stop", func() bool { return isStopped(r.Pid()) })
	r.Stop(syscall.SIGTERM)
	r.want(stoppedBy(syscall.SIGTERM))
}

func TestStopAfterTheEndDoesNothing(t *testing.T) {
	r := begin(t, shell(t, "sleep 600 & echo $! > child"))
	child := awaitProcess(t, r.dir, "child")
	r.want(Exit{})
	r.Stop(syscall.SIGKILL)
	if r.stop != nil || !isAlive(child) {
		t.Error("what the run left in the background was stopped")
	}
}

// These pids are beyond any system's range.
const leaderPid, childPid, otherPid = 1 << 30, 1<<30 + 1, 1<<30 + 2

func TestTreeIsNotMisledByAReusedPid(t *testing.T) {
	tree := newTree(leaderPid, leaderPid)
	tree.update(newTable([]processInfo{
		{pid: leaderPid, group: leaderPid, started: 1},
		{pid: childPid, parent: leaderPid, group: childPid, started: 2},
	}), false)
	if len(tree.members) != 2 || !slices.Equal(tree.groups, []int{leaderPid, childPid}) {
		t.Fatalf("at first the tree is %+v", tree)
	}
	tree.update(newTable([]processInfo{
		{pid: leaderPid, group: leaderPid, started: 3},
		{pid: childPid, group: childPid, started: 4},
		{pid: otherPid, parent: childPid, group: childPid, started: 5},
	}), true)
	if len(tree.members) != 0 || len(tree.groups) != 0 {
		t.Errorf("after the pids were reused the tree is %+v", tree)
	}
}

func TestTreeDoesNotTakeAGroupThatHoldsOthers(t *testing.T) {
	tree := newTree(leaderPid, leaderPid)
	tree.update(newTable([]processInfo{
		{pid: leaderPid, group: leaderPid},
		{pid: childPid, parent: leaderPid, group: childPid},
		{pid: otherPid, parent: 1, group: childPid},
	}), false)
	if len(tree.members) != 2 || !slices.Equal(tree.groups, []int{leaderPid}) {
		t.Errorf("the tree is %+v", tree)
	}
}

func TestSurvivorsAreNamedUpToALimit(t *testing.T) {
	survivors := slices.Repeat([]processInfo{{pid: childPid, name: "a\nb"}}, 7)
	one := fmt.Sprintf(`process %d ("a\nb"), which did not die of SIGKILL; `, childPid)
	want := "left running: " + one + one + one + one + one + "and 2 more"
	if got := describeSurvivors(survivors).Error(); got != want {
		t.Errorf("got %s", got)
	}
}
