//go:build !unix

package main

// The name below is left undefined, so that the build fails with it as its only
// error, and not with one for each system call that is missing.
func main() { every_runs_only_on_Unix_so_on_Windows_build_it_in_WSL() }
