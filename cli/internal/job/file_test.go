package job

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// load writes text to path, and loads it as a job file.
func load(t testing.TB, path, text string, known func(string) bool) *File {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	o := Defaults()
	o.File = path
	file, err := o.LoadFile(FileContext{Now: time.Now(), IsCommand: func(string) bool { return false }, Known: known})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestLineChangesWhenItsUserColumnBecomesAProgram(t *testing.T) {
	dir := t.TempDir()
	path, text := filepath.Join(dir, "jobs"), "PATH="+dir+"\n@daily root echo hi\n"
	before := load(t, path, text, nil).Lines[0]
	if err := os.WriteFile(filepath.Join(dir, "root"), nil, 0o755); err != nil {
		t.Fatal(err)
	}
	after := load(t, path, text, nil).Lines[0]
	if before.Definition.CommandLine() != "echo hi" || after.Definition.CommandLine() != "root echo hi" || before.Source.Key == after.Source.Key {
		t.Errorf("the line was %+v, and is %+v", before, after)
	}
}

func TestKnownLinesStillWarnOfMissingPrograms(t *testing.T) {
	file := load(t, filepath.Join(t.TempDir(), "jobs"), "@daily no-such-a\nevery 1h no-such-b\n", func(string) bool { return true })
	if len(file.Warnings) != 2 {
		t.Errorf("the warnings are %v", file.Warnings)
	}
}

func TestLinesShareACalendarOnlyWithinAZone(t *testing.T) {
	lines := load(t, filepath.Join(t.TempDir(), "jobs"), "@daily true\n@daily false\nCRON_TZ=Asia/Tokyo\n@daily true\n", nil).Lines
	first, second, third := lines[0].Definition.Calendar(), lines[1].Definition.Calendar(), lines[2].Definition.Calendar()
	if first != second || first == third || third.Zone().String() != "Asia/Tokyo" {
		t.Errorf("the calendars are %p, %p and %p, the last in %s", first, second, third, third.Zone())
	}
}

func TestWarningsAreBounded(t *testing.T) {
	file := load(t, filepath.Join(t.TempDir(), "jobs"), strings.Repeat("*/90 * * * * true\n", shownWarnings+7), nil)
	if n := len(file.Warnings); n != shownWarnings+1 || !strings.HasSuffix(file.Warnings[n-1].Error(), "and 7 more warnings") {
		t.Errorf("the warnings are %v", file.Warnings)
	}
}

func BenchmarkLoadFile(b *testing.B) {
	for name, line := range map[string]string{
		"crontab":  "5 3 29 2 * /bin/echo job-%d\n",
		"missing":  "5 3 * * * program-%d now\n",
		"interval": "every 10s --name n%d echo a\n",
		"phrase":   "every weekday at 8:30 and 17:00 echo %d\n",
	} {
		var text strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&text, line, i)
		}
		b.Run(name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "jobs")
			b.ReportAllocs()
			for b.Loop() {
				load(b, path, text.String(), nil)
			}
		})
	}
}
