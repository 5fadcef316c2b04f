//go:build !linux || portable

package proc

var monitor ttyMonitor

// A ttyMonitor does nothing here: it needs Linux's /proc.
type ttyMonitor struct{}

func (*ttyMonitor) started(*Process) {}
func (*ttyMonitor) ended()           {}

// hasResumed reports whether the process is known not to be stopped.
func hasResumed(int) bool { return false }
