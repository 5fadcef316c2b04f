//go:build !linux || portable

package ipc

// Removed returns a channel that is never closed. Here a keeper whose state
// folder is deleted finds that out job by job, as each falls due.
func (*KeeperLock) Removed() <-chan struct{} { return nil }
