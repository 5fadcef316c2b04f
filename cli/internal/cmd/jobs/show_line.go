package jobs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/every/every/cli/internal/detach"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// longestInlineScript is the most bytes of a script that a line spells out.
const longestInlineScript = 1000

// A shell is where a line will be typed. The line need not set what is so already.
type shell struct {
	dir   string
	umask int
	now   time.Time // in the shell's zone
}

func currentShell(now time.Time) shell {
	dir, _ := os.Getwd() // if this fails, the line has a cd
	umask := syscall.Umask(0o077)
	syscall.Umask(umask)
	return shell{dir: dir, umask: umask, now: now}
}

// storeLine returns a shell line that stores the job again, but for its
// environment. It leaves out a first due time or a deadline that has passed.
func (j shownJob) storeLine(sh shell) string {
	var steps []string
	if string(j.Dir) != sh.dir {
		steps = append(steps, "cd "+quoteVisibly(string(j.Dir)))
	}
	if j.Umask != sh.umask {
		steps = append(steps, fmt.Sprintf("umask %03o", j.Umask))
	}
	line := j.detachLine
	if j.Queue != "" {
		line = j.atLine
	}
	if steps == nil {
		return line(sh.now)
	}
	return "(" + strings.Join(append(steps, line(sh.now)), " && ") + ")"
}

// detachLine returns the every --detach line of the job.
func (j shownJob) detachLine(now time.Time) string {
	schedule := j.definition.Schedule
	words := []string{"every"}
	if string(j.Name) != job.ProgramName(j.command) {
		words = append(words, "--name", string(j.Name))
	}
	words = append(words, detach.OptionWords(j.definition.Settings)...)
	start, ahead := j.start(now)
	switch {
	case ahead && (schedule.Kind != runner.OnCalendar || !schedule.Calendar.Next(now).Equal(start)):
		words = append(words, "--at", j.formatTime(start))
	case schedule.Kind == runner.Once:
		words = append(words, "--after", "0")
	}
	if j.Deadline.After(now) {
		words = append(words, "--until", j.formatTime(j.Deadline))
	}
	assignment, options := j.zoneWords(now)
	return assignment + quoteVisibly(slices.Concat(words, options, []string{"--detach", "--"}, j.command)...)
}

// atLine returns the every at line, or the every batch line, of the job.
func (j shownJob) atLine(now time.Time) string {
	assignments, options := j.zoneWords(now)
	words, queue := []string{"every", "at"}, "a"
	if j.Batch != nil {
		words, queue = []string{"every", "batch"}, "b"
		if j.Batch.Load != detach.DefaultBatchLoad() {
			assignments += fmt.Sprintf("%s=%g ", detach.BatchLoadVariable, j.Batch.Load)
		}
	}
	words = append(words, options...)
	if j.Queue != queue {
		words = append(words, "-q", j.Queue)
	}
	if j.Mail != nil {
		words = append(words, "-m")
	}
	switch start, ahead := j.start(now); {
	case j.Batch != nil:
	case ahead:
		words = append(words, j.formatTime(start))
	default:
		words = append(words, "now")
	}

	switch {
	case !j.Script:
		return assignments + quoteVisibly(slices.Concat(words, []string{"--"}, j.command)...)
	case len(j.command[0]) > longestInlineScript:
		return fmt.Sprintf("every at -c %d | %s%s", j.ID, assignments, quoteVisibly(words...))
	}
	return printfLine(j.command[0]+"\n") + " | " + assignments + quoteVisibly(words...)
}

// start returns when the first run is due, and whether that lies ahead.
func (j shownJob) start(now time.Time) (due time.Time, ahead bool) {
	return j.Progress.Next, j.Progress.Runs == 0 && j.Progress.Next.After(now)
}

// formatTime writes a TIME, rounded up to a whole second.
func (j shownJob) formatTime(t time.Time) string {
	return t.Add(time.Second - 1).In(zoneOf(j.Record)).Format(time.RFC3339)
}

// zoneWords returns what gives the job its zone, if that is not the zone of now:
// --tz, or an assignment to TZ for a zone that has no name.
func (j shownJob) zoneWords(now time.Time) (assignment string, options []string) {
	zone := string(j.Zone)
	if zone == now.Location().String() {
		return "", nil
	}
	if _, err := when.LoadZone(zone); err != nil {
		return "TZ=" + quoteVisibly(zone) + " ", nil
	}
	return "", []string{"--tz", zone}
}

// quoteVisibly is [flags.Quote] with no control character in the result: a word
// that has any is made by printf.
func quoteVisibly(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if output.Sanitize(word) == word {
			quoted[i] = flags.Quote(word)
			continue
		}
		// A substitution drops final newlines, so only $'...' can give those.
		body := strings.TrimRight(word, "\n")
		quoted[i] = `"$(` + printfLine(body) + `)"` + strings.Repeat(`$'\n'`, len(word)-len(body))
	}
	return strings.Join(quoted, " ")
}

// printfLine returns a shell command that prints text, and has no control character.
func printfLine(text string) string {
	var escaped strings.Builder
	for _, char := range strings.Split(text, "") {
		switch {
		case char == "\n":
			escaped.WriteString(`\n`)
		case char == `\`:
			escaped.WriteString(`\\`)
		case output.Sanitize(char) == char:
			escaped.WriteString(char)
		default:
			for _, b := range []byte(char) {
				fmt.Fprintf(&escaped, `\0%03o`, b)
			}
		}
	}
	return "printf %b " + flags.Quote(escaped.String())
}
