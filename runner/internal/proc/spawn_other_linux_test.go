//go:build !(amd64 || arm64) || portable

package proc

// forkTestSettings let guardForks work as it does on the BSDs, where a fork does
// not keep its processor.
var forkTestSettings = []string{"GOMAXPROCS=2", "GOGC=off"}
