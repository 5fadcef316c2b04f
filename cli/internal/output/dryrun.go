package output

import (
	"time"

	"github.com/every/every/cli/internal/when"
	"github.com/every/every/runner"
)

// previewRuns is how many due times a dry run prints, unless --count says.
const previewRuns = 5

// PrintDueTimes prints a job's next due times, each followed by about.
func (c *Console) PrintDueTimes(job *runner.Job, now time.Time, about string) {
	text := make([]byte, 0, 512)
	printed := 0
	for due := range job.Preview(now) {
		if job.Rules.Count == 0 && printed == previewRuns || due.Year() > 9999 || c.Err() != nil {
			break
		}
		printed++
		text = append(due.AppendFormat(text, time.RFC3339Nano), '\t')
		text = append(text, when.Describe(due, now)+about+"\n"...)
		if len(text) > batch {
			c.Print(string(text))
			text = text[:0]
		}
	}
	c.Print(string(text))
	if printed == 0 {
		c.Say("no run is due before the deadline" + about)
	}
}
