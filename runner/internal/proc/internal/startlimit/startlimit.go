//go:build linux && (amd64 || arm64)

// Package startlimit records the limit on open files that this process started
// with. Package syscall raises that limit, and does not export the old value.
//
// Packages are initialized in the order of their import paths, once their imports
// have been. So this one comes before syscall as long as it imports nothing.
package startlimit

import _ "unsafe" // for go:linkname

// rlimit has the layout of syscall.Rlimit.
type rlimit struct{ soft, _ uint64 }

// prlimit is the function that syscall keeps linkable for golang.org/x/sys/unix.
//
//go:linkname prlimit syscall.prlimit
//go:noescape
func prlimit(pid, resource int, set, get *rlimit) error

// OpenFiles is the soft RLIMIT_NOFILE at start, or 0 if it could not be read.
var OpenFiles = readOpenFiles()

func readOpenFiles() uint64 {
	const rlimitNofile = 7
	var limit rlimit
	_ = prlimit(0, rlimitNofile, nil, &limit)
	return limit.soft
}
