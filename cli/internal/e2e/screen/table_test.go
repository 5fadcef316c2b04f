package screen_test

import (
	"strings"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

func TestHeaderStaysPut(t *testing.T) {
	t.Parallel()
	v := showing(t, "TITLE\n"+numbered(100), "--header", "1")
	wantBelowTitle := func(first int) {
		t.Helper()
		v.wantBody(append([]string{"TITLE"}, strings.Split(numbered(100), "\n")[first-1:first+bodyRows-2]...)...)
	}
	wantBelowTitle(1)
	for _, step := range []struct {
		keys  string
		first int
	}{{"j", 2}, {"f", 11}, {"G", 92}, {"g", 1}, {"kj", 2}, {"/line 50\r", 50}} {
		v.Send(step.keys)
		wantBelowTitle(step.first)
	}
	v.Send("&00\r")
	v.wantBody("TITLE", "line 100")
	v.WaitText("&00", "1 of 100 lines")
	v.Send("q")
	v.wantExit(0)
	if got := v.Screen().String(); got != "TITLE\nline 100" {
		t.Errorf("left behind:\n%s", got)
	}
}

func TestAHeaderTallerThanTheScreenCanBeRead(t *testing.T) {
	t.Parallel()
	v := showing(t, numbered(30), "--header", "20")
	v.wantTop(1)
	v.Send("j")
	v.WaitText("line 9\nline 11\n")
}

func TestNoWrapOpensTheView(t *testing.T) {
	t.Parallel()
	v := start(t, every(t, strings.Repeat("a", cols)+"b\nnext\n", "1h", "--no-wrap", "cat", "out"))
	v.wantBody(strings.Repeat("a", cols), "next")
}

func TestFilter(t *testing.T) {
	t.Parallel()
	v := showing(t, "api up\n\x1b[31mdb down\nweb down\x1b[m\ncache up\n")
	v.Send("&DOWN\r")
	v.wantBody()
	v.WaitText("0 of 4 lines")
	v.Send("&\r&down\r")
	v.wantBody("db down", "web down")
	v.Send("&!db\r")
	if s := v.wantBody("web down"); s.StyleOf("web down").Fg != "1" {
		t.Errorf("the colour that a hidden line set is lost: %+v", s.StyleOf("web down"))
	}
	v.next("api down\ndb down\nweb up\n")
	v.wantBody("api down")
	v.WaitText("&down &!db")
	v.Send("[")
	v.wantBody("web down")
	v.Send("]" + esc)
	v.wantBody("api down", "db down", "web up")
}

func TestUnifiedDiff(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"NO_COLOR=", "NO_COLOR=1"} {
		cmd := every(t, "NAME\napi up\nold up\ndb up\nweb up\n", "1h", "--diff=unified", "--header=1", "cat", "out")
		cmd.Env = testbed.Env(setting)
		v := start(t, cmd)
		v.awaitRun()
		v.next("NAME\napi up\ndb up\nweb down\nnew up\n")
		s := v.wantBody("  NAME", "  api up", "- old up", "  db up", "- web up", "+ web down", "+ new up")
		if gone := s.StyleOf("old up"); !gone.Bold || (gone.Fg == "") != (setting == "NO_COLOR=1") {
			t.Errorf("with %s, the line that went is %+v", setting, gone)
		}
		v.wantLit("down")
		v.Send("&old\r")
		v.wantBody("  NAME", "- old up")
		v.Send("&\rD")
		v.wantBody("NAME", "api up", "db up", "web down", "new up")
	}
}

func TestStepThroughFailedRuns(t *testing.T) {
	t.Parallel()
	v := start(t, every(t, "0", "1h", "-w", "echo same; exit $(cat out)"))
	v.awaitRun()
	for _, status := range []string{"3", "0", "0", "4", "0"} {
		v.next(status)
	}
	for _, step := range [][3]string{
		{"{", "exit 4", "run 5 ·"}, {"{", "exit 3", "run 2 ·"}, {"{", "exit 3", "no older failed run"},
		{"}", "exit 4", "history 4/5"}, {"}", "exit 4", "no newer failed run"},
	} {
		v.Send(step[0])
		v.WaitText(step[1], step[2])
	}
}

func TestSeveralSeries(t *testing.T) {
	t.Parallel()
	cmd := every(t, "rx 10 tx 5 errors 0", "1h", `--plot=rx (?P<in>\d+) tx (?P<out>\d+)`, `--plot-rate=errors (\d+)`, "cat", "out")
	v := start(t, cmd)
	v.awaitRun()
	v.next("rx 30 tx 2 errors 0")
	s := v.WaitText("* in", "last 30 · min 10 · max 30", "o out", "last 2 · min 2 · max 5", `+ errors (\d+)  last 0/s`)
	if s.StyleOf("* in").Fg == s.StyleOf("o out").Fg {
		t.Error("two series have one colour")
	}
	v.Send("[")
	v.WaitText("this run 10")
}

// slowPattern takes minutes over slowOutput.
const slowPattern = `(.*a){200}(.*b){200}z`

func slowOutput() string {
	var out strings.Builder
	for line := range strings.Lines(numbered(20_000)) {
		out.WriteString(strings.TrimSpace(line) + strings.Repeat(" ab", 200) + "\n")
	}
	return out.String()
}

func TestKeysAnswerWhileAPatternIsSlow(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ option, keys, work string }{
		{"--no-wrap", "/" + slowPattern + "\r", "searching"},
		{"--no-wrap", "/" + slowPattern + "\r*", "only /"},
		{"--no-wrap", "&" + slowPattern + "\r", "filtering"},
		{"--plot=" + slowPattern, "", "plotting"},
	} {
		v := showing(t, slowOutput(), "--no-pty", "--no-wrap", c.option)
		v.Send(c.keys)
		v.WaitText(c.work)
		v.Send("G")
		v.WaitText("line 20000 ab")
		v.Send("q")
		v.wantExit(0)
	}
}

func TestTheMouseIsTakenOnlyOnRequest(t *testing.T) {
	t.Parallel()
	const take, release, alternateScroll = "\x1b[?1000h", "\x1b[?1000l", "\x1b[?1007h"
	v := showing(t, "text")
	taken := func() bool {
		raw := v.Raw()
		return strings.LastIndex(raw, take) > strings.LastIndex(raw, release)
	}
	if strings.Contains(v.Raw(), take) || !strings.Contains(v.Raw(), alternateScroll) {
		t.Errorf("the terminal got %q", v.Raw())
	}
	v.Send("m")
	testbed.Eventually(t, "the mouse to be taken", taken)
	v.Send("q")
	v.wantExit(0)
	if taken() {
		t.Error("the mouse was not given back")
	}
}

func TestADumbTerminalStreams(t *testing.T) {
	t.Parallel()
	cmd := every(t, "text\n", "0", "-c2", "--diff", "cat", "out")
	cmd.Env = testbed.Env("TERM=dumb")
	v := start(t, cmd)
	v.wantExit(0)
	if got := v.Raw(); got != "text\r\ntext\r\n" {
		t.Errorf("the terminal got %q", got)
	}
}

func TestBackgroundOutputIsShownButNotKept(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"--pty", "--no-pty"} {
		v := start(t, every(t, "", "1h", "-d", option, "echo early; ("+until("go$EVERY_RUN")+"; echo late) &"))
		v.awaitRun()
		v.write("go1", "")
		v.wantBody("early", "late")
		v.wantLit()
		v.next("")
		v.wantBody("early")
		v.Send("[")
		v.WaitText("no older output")
		v.write("go2", "")
		v.wantBody("early", "late")
	}
}
