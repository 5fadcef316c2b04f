package testbed

import "golang.org/x/sys/unix"

// killSession kills the members of the session that leader started, and their
// descendants in other sessions. reaped says that leader has been waited for.
func killSession(leader int, reaped bool) {
	if reaped && unix.Kill(leader, 0) == nil {
		return // the id was free to be used again, so the session was empty
	}
	// Each is stopped first, so that none forks or is orphaned unseen.
	doomed := map[int]bool{}
	for found := true; found; {
		found = false
		for pid, parent := range parents() {
			if doomed[pid] {
				continue
			}
			if sid, err := unix.Getsid(pid); err == nil && (sid == leader || doomed[parent]) {
				_ = unix.Kill(pid, unix.SIGSTOP)
				doomed[pid], found = true, true
			}
		}
	}
	for pid := range doomed {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
	if !reaped {
		_ = unix.Kill(leader, unix.SIGKILL)
	}
}
