//go:build !linux || portable

package sys

// CanDetectReaders says whether [HasReader] works.
const CanDetectReaders = false

// HasReader reports whether a process is known to be blocked in a read of the terminal.
func HasReader(int) bool { return false }
