package jobs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/cli/internal/when"
)

// A listed job is a record with its command.
type listed struct {
	*spool.Record
	command []string
}

// listJobs is every list.
func listJobs(console *output.Console, store *spool.Spool, request *options) (exit.Status, error) {
	records, err := detach.ReadJobs(console, store)
	if err != nil {
		return exit.Status{}, err
	}
	jobs := make([]listed, len(records))
	for i, r := range records {
		command, err := store.Command(r)
		if err != nil {
			console.Warn(err)
			command = []string{}
		}
		jobs[i] = listed{r, command}
	}
	if request.json {
		console.Print(jobObjects(jobs))
	} else if len(jobs) > 0 {
		cols := 0
		if output.IsTerminal(os.Stdout) {
			cols, _ = console.Size()
		}
		console.Print(jobTable(jobs, time.Now().In(job.OurZoneOrUTC()), cols))
	}
	detach.WarnIfNoKeeper(console, store, records)
	return exit.Status{}, nil
}

// hasStatus reports whether the job ended with a status of its own.
func (j listed) hasStatus() bool {
	return j.State == spool.Done || j.State == spool.Failed || j.State == spool.Missed
}

func jobObjects(jobs []listed) string {
	type object struct {
		ID      int         `json:"id"`
		Name    string      `json:"name"`
		State   spool.State `json:"state"`
		Command []string    `json:"command"`
		Next    *string     `json:"next"`
		Runs    int         `json:"runs"`
		Exit    *int        `json:"exit"`
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, j := range jobs {
		o := object{ID: j.ID, Name: string(j.Name), State: j.State, Command: j.command, Runs: j.Progress.Runs}
		if !j.Due.IsZero() {
			zone, _ := j.Location()
			o.Next = new(j.Due.In(cmp.Or(zone, time.UTC)).Format(time.RFC3339))
		}
		if j.hasStatus() {
			o.Exit = &j.Exit
		}
		_ = encoder.Encode(o) // these types always encode
	}
	return escapeControls(text.String())
}

// escapeControls escapes what JSON allows in a string, and a terminal acts on.
func escapeControls(objects string) string {
	var text strings.Builder
	for _, r := range objects {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// Widths in the table, in columns.
const (
	widestName       = 24
	narrowestCommand = 20
	widestCommand    = 1000
)

// jobTable cuts commands to fit a terminal of cols columns, unless that is 0.
func jobTable(jobs []listed, now time.Time, cols int) string {
	const command = 6
	rows := [][command + 1]string{{"ID", "NAME", "STATE", "NEXT", "RUNS", "EXIT", "COMMAND"}}
	for _, j := range jobs {
		status := "-"
		if j.hasStatus() {
			status = strconv.Itoa(j.Exit)
		} else if j.State == spool.Pending && j.Progress.Runs > 0 {
			status = "(" + strconv.Itoa(j.Progress.Exit) + ")"
		}
		line := flags.Quote(j.command...)
		if len(j.command) == 1 {
			line = j.command[0]
		}
		rows = append(rows, [...]string{
			strconv.Itoa(j.ID), clip(string(j.Name), widestName), string(j.State),
			briefly(j.Due, now), strconv.Itoa(j.Progress.Runs), status, line,
		})
	}
	var widths [command]int
	room := cols
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], runewidth.StringWidth(row[i])+2)
		}
		room -= widths[i]
	}
	if room = max(room, narrowestCommand); cols == 0 {
		room = widestCommand
	}
	var text strings.Builder
	for _, row := range rows {
		for i, width := range widths {
			text.WriteString(runewidth.FillRight(row[i], width))
		}
		text.WriteString(clip(row[command], room) + "\n")
	}
	return text.String()
}

// clip returns text made safe for a terminal, and at most width columns wide.
func clip(text string, width int) string {
	text = output.Sanitize(text[:min(len(text), 16*width)])
	if len(text) <= width {
		return text
	}
	return runewidth.Truncate(text, width, "...")
}

// briefly writes a due time with no more of its date than now makes needful.
func briefly(due, now time.Time) string {
	if due.IsZero() {
		return "-"
	}
	due = due.In(now.Location())
	layout := "2006-01-02 15:04"
	if due.Year() == now.Year() && due.YearDay() == now.YearDay() {
		layout = time.TimeOnly
	}
	switch left := due.Sub(now).Round(time.Second); {
	case left < 0:
		return due.Format(layout) + ", overdue"
	case left == 0:
		return due.Format(layout) + ", now"
	case layout == time.TimeOnly:
		return due.Format(layout) + ", in " + when.Roughly(left)
	}
	return due.Format(layout)
}
