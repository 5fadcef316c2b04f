package jobs

import (
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/every/every/cli/internal/spool"
)

func TestJobTableFitsAnyWidth(t *testing.T) {
	now := time.Date(2027, 3, 10, 10, 20, 0, 0, time.UTC)
	var jobs []listedJob
	for i, name := range []string{"backup", "日本語の名前がとても長いジョブ", strings.Repeat("long", 30)} {
		r := &spool.Record{ID: i + 1}
		r.Name, r.State, r.Due = spool.Text(name), spool.Pending, now.Add(100*time.Hour)
		jobs = append(jobs, listedJob{Record: r, command: []string{"echo", name, name}, schedule: "every weekday at 08:30 and 17:00"})
	}
	for width := 32; width <= 200; width++ {
		text := jobTable(jobs, now, width).format("", false)
		for line := range strings.Lines(text) {
			if runewidth.StringWidth(line) > width || strings.HasSuffix(line, " \n") {
				t.Fatalf("at %d columns:\n%s", width, text)
			}
		}
		for want, from := range map[string]int{"backup": 0, "pending": 0, "LAST RUN": 0, "NEXT": 40, "echo": 50, "week": 60} {
			if width >= from && !strings.Contains(text, want) {
				t.Fatalf("at %d columns there is no %q:\n%s", width, want, text)
			}
		}
	}
}

func TestNarrowJobTableTellsLinesOfAFileApart(t *testing.T) {
	now := time.Date(2027, 3, 10, 10, 20, 0, 0, time.UTC)
	var jobs []listedJob
	for i := range 2 {
		r := &spool.Record{ID: i + 1}
		r.Name, r.State, r.Due = "echo", spool.Pending, now.Add(100*time.Hour)
		r.Source = &spool.Source{File: "/home/a/crontab", Line: 11 + i}
		jobs = append(jobs, listedJob{Record: r, command: []string{"echo a line that is long enough to be cut"}, schedule: "every weekday at 08:30"})
	}
	for width, want := range map[int]string{200: "echo (crontab:12)", 80: "echo (:12)"} {
		if text := jobTable(jobs, now, width).format("", false); !strings.Contains(text, want) {
			t.Errorf("at %d columns there is no %q:\n%s", width, want, text)
		}
	}
}

func TestOneUnit(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 119 * time.Second: "119s", 2 * time.Minute: "2m", 6*time.Hour + 59*time.Minute: "6h", 47 * time.Hour: "47h", 50 * time.Hour: "2d",
	} {
		if got := oneUnit(d); got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}
