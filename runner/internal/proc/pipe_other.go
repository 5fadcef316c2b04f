//go:build !linux || portable

package proc

// limitPipe does nothing: only Linux lets a pipe's size be set.
func limitPipe(int) {}

// pipeCapacity returns 0, for unknown.
func pipeCapacity(int) int { return 0 }
