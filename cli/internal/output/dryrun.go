package output

import (
	"strings"
	"time"

	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// previewRuns is how many due times a dry run prints, unless --count says.
const previewRuns = 5

// PrintDueTimes prints a job's next due times, each followed by about.
func (c *Console) PrintDueTimes(job *runner.Job, now time.Time, about string) {
	var text strings.Builder
	printed := 0
	for due := range job.Preview(now) {
		if job.Rules.Count == 0 && printed == previewRuns || due.Year() > 9999 || c.Err() != nil {
			break
		}
		printed++
		text.WriteString(due.Format(time.RFC3339Nano) + "\t" + when.Describe(due, now) + about + "\n")
		if text.Len() > 32<<10 {
			c.Print(text.String())
			text.Reset()
		}
	}
	c.Print(text.String())
	if printed == 0 {
		c.Say("no run is due before the deadline" + about)
	}
}
