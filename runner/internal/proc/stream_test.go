package proc

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

var captures = map[string]func(io.Writer) (*Stream, error){
	"pipe": Capture,
	"pty":  func(dst io.Writer) (*Stream, error) { return CaptureTerminal(dst, 80, 24) },
}

func TestOutputArrivesWholeAndInOrder(t *testing.T) {
	var input strings.Builder
	for i := range 300_000 {
		fmt.Fprintln(&input, i)
	}
	for name, capture := range captures {
		for _, line := range []string{"cat", "awk '{ print }'"} {
			t.Run(name+" "+line, func(t *testing.T) {
				var output syncBuffer
				in, err := Feed(strings.NewReader(input.String()))
				check(t, err)
				out, err := capture(&output)
				check(t, err)
				s := shell(t, line)
				s.Files[0], s.Files[1] = in.Theirs(), out.Theirs()
				begin(t, s).want(Exit{})
				in.Close()
				out.Close()
				if got := output.String(); got != input.String() {
					t.Errorf("got %d bytes, which differ from the %d written", len(got), input.Len())
				}
			})
		}
	}
}

func TestCloseDoesNotWaitForBackgroundProcesses(t *testing.T) {
	s := shell(t, "echo first; sleep 600 & echo $! > child")
	got := outputOf(t, s)
	if child := awaitProcess(t, s.Dir, "child"); got != "first\n" || !isAlive(child) {
		t.Errorf("got %q", got)
	}
}

func TestRedirectTakesLaterOutputUntilStopped(t *testing.T) {
	for name, capture := range captures {
		t.Run(name, func(t *testing.T) {
			var during, after syncBuffer
			stream, err := capture(&during)
			check(t, err)
			s := shell(t, "echo during; (until [ -e go ]; do sleep 0.01; done; echo after; exec sleep 600) & echo $! > child")
			s.Files[1] = stream.Theirs()
			begin(t, s).want(Exit{})
			awaitProcess(t, s.Dir, "child")
			stop := stream.Redirect(&after)
			check(t, os.WriteFile(filepath.Join(s.Dir, "go"), nil, 0o600))
			eventually(t, "the later output", func() bool { return after.String() == "after\n" })
			stop()
			if got := during.String(); got != "during\n" {
				t.Errorf("the run's own output is %q", got)
			}
		})
	}
}

func TestBlockingWriterWaitsForRoom(t *testing.T) {
	var ends [2]int
	check(t, syscall.Pipe(ends[:]))
	r, w := os.NewFile(uintptr(ends[0]), "r"), os.NewFile(uintptr(ends[1]), "w")
	defer r.Close()
	check(t, syscall.SetNonblock(ends[1], true)) // which w does not know
	text := strings.Repeat("0123456789", 100_000)
	go func() {
		defer w.Close()
		if n, err := io.WriteString(BlockingWriter{w}, text); n != len(text) || err != nil {
			t.Errorf("it wrote %d bytes: %v", n, err)
		}
	}()
	eventually(t, "the pipe to fill", func() bool {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(ends[1]), Events: unix.POLLOUT}}, 0)
		return n == 0 && err == nil
	})
	if got, err := io.ReadAll(r); string(got) != text {
		t.Errorf("got %d bytes: %v", len(got), err)
	}
}

func TestStreamsLeaveDescriptorsToSpare(t *testing.T) {
	for name, capture := range captures {
		t.Run(name, func(t *testing.T) {
			if !isIsolated() {
				mustPass(t, isolate(t, "ulimit -n 40"))
				return
			}
			s := shell(t, "true")
			for {
				stream, err := capture(io.Discard)
				if IsShortage(err) {
					break
				}
				check(t, err)
				defer stream.Close()
			}
			_, err := readTable()
			check(t, err)
			begin(t, s).want(Exit{})
		})
	}
}
