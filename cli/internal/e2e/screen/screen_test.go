// Package screen_test drives the full-screen view of the real binary through a
// pseudo-terminal, and reads the screen back.
package screen_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

// The terminal's size, and how much of it the output has.
const cols, rows, bodyRows = 80, 13, 10

const esc = "\x1b"

func TestMain(m *testing.M) { testbed.Main(m) }

// A view is the binary on a terminal, in a folder of its own.
type view struct {
	*testbed.Terminal
	t    *testing.T
	dir  string
	runs int
}

// every returns the binary's command, in a folder where the file "out" holds output.
func every(t *testing.T, output string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(testbed.Binary(), args...)
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "out"), []byte(output), 0o600); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func start(t *testing.T, cmd *exec.Cmd) *view {
	t.Helper()
	return &view{Terminal: testbed.Start(t, cmd, cols, rows), t: t, dir: cmd.Dir}
}

// showing starts a view whose runs happen only when asked for, and waits for the first.
func showing(t *testing.T, output string, options ...string) *view {
	t.Helper()
	v := start(t, every(t, output, slices.Concat([]string{"1h", "--watch"}, options, []string{"cat", "out"})...))
	v.awaitRun()
	return v
}

func (v *view) write(name, content string) {
	v.t.Helper()
	path := filepath.Join(v.dir, name)
	if err := os.WriteFile(path+".new", []byte(content), 0o600); err != nil {
		v.t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		v.t.Fatal(err)
	}
}

// next has one more run print output.
func (v *view) next(output string) {
	v.t.Helper()
	v.write("out", output)
	v.Send(" ")
	v.awaitRun()
}

// awaitRun waits for the header to count one more run. The rest of that frame
// may be yet to come.
func (v *view) awaitRun() {
	v.t.Helper()
	v.runs++
	v.WaitText(fmt.Sprintf(" run %d\n", v.runs))
}

func (v *view) wantBody(lines ...string) testbed.Screen {
	v.t.Helper()
	want := append(slices.Clone(lines), make([]string, bodyRows-len(lines))...)
	return v.WaitFor("the output\n"+strings.Join(lines, "\n"), func(s testbed.Screen) bool {
		return slices.Equal(s.Lines[2:2+bodyRows], want)
	})
}

// wantTop waits for a screenful of numbered lines that starts with line n.
func (v *view) wantTop(n int) {
	v.t.Helper()
	v.wantBody(strings.Split(numbered(n+bodyRows-1), "\n")[n-1 : n-1+bodyRows]...)
}

// wantLit waits until the text in reverse video in the body is exactly pieces.
func (v *view) wantLit(pieces ...string) {
	v.t.Helper()
	v.WaitFor(fmt.Sprintf("only %q to be lit", pieces), func(s testbed.Screen) bool {
		var lit []string
		for _, row := range s.Cells[2 : 2+bodyRows] {
			for x, cell := range row {
				if cell.Reverse && (x == 0 || !row[x-1].Reverse) {
					lit = append(lit, "")
				}
				if cell.Reverse {
					lit[len(lit)-1] += cell.Text
				}
			}
		}
		return slices.Equal(lit, pieces)
	})
}

func (v *view) wantGone(text string) {
	v.t.Helper()
	v.WaitFor(fmt.Sprintf("%q to go", text), func(s testbed.Screen) bool { return !s.Contains(text) })
}

// wantExit waits for the given status, and checks that the terminal came back.
func (v *view) wantExit(status int) {
	v.t.Helper()
	if got := v.Wait(); got != status || !v.Restored() {
		v.t.Fatalf("status %d, want %d; terminal restored: %t; the screen:\n%s", got, status, v.Restored(), v.Screen())
	}
}

func numbered(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "line %d\n", i+1)
	}
	return lines.String()
}

// until is a shell loop that ends once the named file exists.
func until(file string) string { return "until [ -e " + file + " ]; do sleep 0.02; done" }
