//go:build !(amd64 || arm64) || portable

package proc

// forkTestSettings leave guardForks one processor, and collect garbage all the time.
var forkTestSettings = []string{"GOMAXPROCS=2", "GOGC=1"}
