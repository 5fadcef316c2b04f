package testbed

import "golang.org/x/sys/unix"

// killSession kills the members of the session that leader started, and their
// descendants in other sessions, and waits until they have ended. reaped says
// that leader has been waited for.
func killSession(leader int, reaped bool) {
	if reaped && unix.Kill(leader, 0) == nil {
		return // the id was free to be used again, so the session was empty
	}
	killed := map[int]bool{}
	// A fork that was under way may add a member after we have looked.
	poll(func() bool {
		members := stopMembers(leader, killed)
		for pid := range members {
			_ = unix.Kill(pid, unix.SIGKILL)
			killed[pid] = true
		}
		return len(members) == 0
	})
	if !reaped && !killed[leader] {
		_ = unix.Kill(leader, unix.SIGKILL)
	}
}

// stopMembers stops and returns the session's members, those of killed that have
// yet to end, and their descendants. Once stopped, none forks or is orphaned unseen.
func stopMembers(leader int, killed map[int]bool) map[int]bool {
	members := map[int]bool{}
	for found := true; found; {
		found = false
		for pid, parent := range parents() {
			if members[pid] {
				continue
			}
			if sid, err := unix.Getsid(pid); err == nil && (sid == leader || killed[pid] || members[parent]) {
				_ = unix.Kill(pid, unix.SIGSTOP)
				members[pid], found = true, true
			}
		}
	}
	return members
}
