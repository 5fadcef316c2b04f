//go:build linux && (amd64 || arm64) && !portable

package proc

import (
	"io"
	"os"
	"testing"
)

// forkTestSettings leave no processor to continue a stopped child, and collect
// garbage all the time.
var forkTestSettings = []string{"GOMAXPROCS=1", "GOGC=1"}

func TestManyPipesStayWithinTheQuota(t *testing.T) {
	const pipes = 400
	pages := 0
	for range pipes {
		stream, err := Capture(io.Discard)
		check(t, err)
		defer stream.Close()
		pages += capacity(t, stream) / os.Getpagesize()
	}
	if want := 16*maxFullPipes + 2*(pipes-maxFullPipes); pages > want {
		t.Errorf("they take %d pages, want at most %d", pages, want)
	}
}
