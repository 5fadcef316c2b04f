//go:build !linux || portable

package proc

var monitor ttyMonitor

// A ttyMonitor does nothing here: it needs Linux's /proc.
type ttyMonitor struct{}

func (*ttyMonitor) started(*Process) {}
func (*ttyMonitor) ended()           {}
