package screen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

func TestScrolling(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(100))
	for _, step := range []struct {
		keys string
		top  int
	}{
		{"j", 2}, {"\r", 3}, {"e", 4}, {"\x1b[B", 5}, {"\x0e", 6}, {"k", 5}, {"y", 4}, {"\x1b[A", 3},
		{"f", 13}, {"\x1b[6~", 23}, {"\x06", 33}, {"b", 23}, {"\x1b[5~", 13}, {"\x02", 3},
		{"\x04", 8}, {"\x04", 13}, {"u", 8}, {"\x15", 3},
		{"\x1b[<65;5;5M", 6}, {"\x1b[<64;5;5M", 3}, // the wheel
		{"G", 91}, {"jk", 90}, {"g", 1}, {"kj", 2}, {">", 91}, {"<", 1}, {"\x1b[F", 91}, {"\x1b[H", 1},
	} {
		v.Send(step.keys)
		v.wantTop(step.top)
		v.WaitText(fmt.Sprintf("%d-%d of 100", step.top, step.top+bodyRows-1))
	}
}

func TestScrollPositionSurvivesRuns(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(100))
	v.Send("fff")
	v.next("an error\n")
	v.wantBody("an error")
	v.next(numbered(90))
	v.wantTop(31)
	v.Send("G")
	v.next(numbered(200))
	v.wantTop(191)
}

func TestWrap(t *testing.T) {
	t.Parallel()
	a, b := strings.Repeat("a", cols), strings.Repeat("b", 20)
	v := showing(t, a+b+"\nnext\n")
	v.wantBody(a, b, "next")
	v.Send("w")
	v.wantBody(a, "next")
	v.Send("\x1b[C")
	v.wantBody(a[20:] + b)
	v.Send("\x1b[D")
	v.wantBody(a, "next")
	v.Send("w")
	v.wantBody(a, b, "next")
}

func TestPauseAndInterval(t *testing.T) {
	t.Parallel()
	v := showing(t, "text")
	v.Send("p")
	v.WaitText("paused")
	v.next("run on request")
	v.WaitText("paused", "run on request")
	v.Send("+")
	v.WaitText("every 2h")
	v.Send("--")
	v.WaitText("every 30m")
	v.write("out", "run on time")
	v.Send(strings.Repeat("-", 20))
	v.WaitText("every 100ms", "paused", "run on request")
	v.Send("p")
	v.WaitText("run on time")
	v.wantGone("paused")
}

func TestIntervalKeysOnACalendar(t *testing.T) {
	t.Parallel()
	v := start(t, every(t, "", "--cron", "0 0 29 2 *", "-w", "true"))
	v.WaitText("waiting", "next in ")
	v.Send("+")
	v.WaitText("no interval")
}

func TestSearch(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(100))
	v.Send("/LINE\x15line [357]x\x7f0\r")
	v.wantTop(30)
	if s := v.WaitText("/line [357]0"); s.StyleOf("line 30").Bg == "" || s.StyleOf("line 31").Bg != "" {
		t.Errorf("the wrong text is marked:\n%s", s)
	}
	for _, step := range []struct {
		key string
		top int
	}{{"n", 50}, {"n", 70}, {"n", 30}, {"N", 70}, {"N", 50}} {
		v.Send(step.key)
		v.wantTop(step.top)
	}
	v.Send("/Line (\r")
	v.WaitText("no match for Line (")
	v.Send("/quit")
	v.WaitText("/quit")
	v.Send(esc)
	v.WaitText("/Line (")
	v.Send(esc)
	v.wantGone("/Line")
}

func TestHistory(t *testing.T) {
	t.Parallel()
	v := showing(t, "apple")
	for _, output := range []string{"berry", "berry", "cherry", "date"} {
		v.next(output)
	}
	for _, step := range [][3]string{
		{"[", "cherry", "history 3/4"}, {"[", "berry", "run 2 ·"}, {"[", "apple", "history 1/4"},
		{"[", "apple", "no older output"}, {"]", "berry", "history 2/4"},
	} {
		v.Send(step[0])
		v.WaitText(step[1], step[2])
	}
	v.next("elder")
	v.WaitText("berry", "history 2/5")
	v.Send(esc)
	v.wantBody("elder")
	v.Send("[")
	v.wantBody("date")
	v.Send("]")
	v.wantGone("history")
	v.wantBody("elder")

	v.Send("/rry\r*")
	v.WaitText("cherry", "history 2/2")
	v.Send("[[")
	v.WaitText("berry", "no older output matches")
	v.Send("*")
	v.WaitText("berry", "history 2/5")
}

func TestHistoryDropsTheOldestFirst(t *testing.T) {
	t.Parallel()
	v := showing(t, "first\n"+strings.Repeat("1", 3000), "--history", "8k")
	v.next("second\n" + strings.Repeat("2", 3000))
	v.next("third\n" + strings.Repeat("3", 3000))
	v.Send("[[")
	v.WaitText("second", "no older output")
}

func TestIgnoredTextIsNoChange(t *testing.T) {
	t.Parallel()
	v := showing(t, "t=1 down", "-d", "--ignore", `t=\d+`)
	v.next("t=2 down")
	v.next("t=10 up")
	v.wantLit("up")
	v.Send("[")
	v.WaitText("t=1 down", "history 1/2")
}

func TestDiffModes(t *testing.T) {
	t.Parallel()
	v := showing(t, "api up\ndb up\nweb up\n", "-d")
	v.next("api up\ncache starting\ndb up\nweb down\n")
	v.wantLit("cache starting", "down")
	v.Send("d")
	v.wantLit("cache starting", "web down")
	v.Send("d")
	v.next("api slow\ncache starting\ndb up\nweb up\n")
	v.wantLit("slow", "cache starting", "up")
	v.Send("d")
	v.wantLit()
	v.Send("d")
	v.wantLit("slow", "up")
	v.next("api slow\ncache starting\nweb up\n")
	v.wantLit()
	v.WaitText("1 line removed")
}

func TestChangesOffScreen(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(100), "--diff=line")
	v.next(strings.NewReplacer("line 40\n", "forty\n", "line 80\n", "eighty\n").Replace(numbered(100)))
	v.WaitText("↓ 2 changes below")
	v.Send("\t")
	v.wantLit("forty")
	v.Send("\t")
	v.wantLit("eighty")
	v.WaitText("↑ 1 change above")
	v.Send("\x1b[Z")
	v.wantLit("forty")
}

func TestHeaderAndHelpKeys(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(100))
	v.Send("t")
	v.WaitFor("only output", func(s testbed.Screen) bool { return s.String()+"\n" == numbered(rows) })
	v.Send("t?")
	v.WaitText("every 1h", "quit", "run now", "older, newer output")
	v.Send("G")
	v.WaitText("save the output as text")
	v.Send(esc)
	v.wantTop(1)
}

func TestSave(t *testing.T) {
	t.Parallel()
	v := showing(t, "\x1b[31mwait\rline\x1b[m"+numbered(100)[len("line"):])
	v.Send("ss")
	v.WaitText("saved every-")
	v.Send("q")
	v.wantExit(0)
	names, _ := filepath.Glob(filepath.Join(v.dir, "every-*.txt"))
	if len(names) != 2 {
		t.Fatalf("saved %q", names)
	}
	for _, name := range names {
		if saved, err := os.ReadFile(name); string(saved) != numbered(100) {
			t.Errorf("%s holds %q, %v", name, saved, err)
		}
	}
}
