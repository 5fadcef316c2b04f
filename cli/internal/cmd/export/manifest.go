package export

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// yaml returns the manifest. Its shape is fixed, and every text in it is in double
// quotes, whose escapes in YAML include all of Go's. A YAML library would add
// from 0.1 to 0.5 ms to each start of every.
func (c *cronJob) yaml() string {
	var b strings.Builder
	line := func(depth int, text string) { b.WriteString(strings.Repeat("  ", depth) + text + "\n") }
	text := func(depth int, key, value string) { line(depth, key+": "+strconv.Quote(value)) }
	seconds := func(depth int, key string, d time.Duration) { line(depth, fmt.Sprintf("%s: %d", key, d/time.Second)) }

	line(0, "apiVersion: batch/v1")
	line(0, "kind: CronJob")
	line(0, "metadata:")
	text(1, "name", c.name)
	line(0, "spec:")
	text(1, "schedule", c.schedule)
	text(1, "timeZone", c.zone)
	line(1, "concurrencyPolicy: "+c.concurrency)
	if c.startingDeadline > 0 {
		seconds(1, "startingDeadlineSeconds", c.startingDeadline)
	}
	line(1, "jobTemplate:")
	line(2, "spec:")
	line(3, "backoffLimit: 0") // the default retries a failed run six times
	if c.timeout > 0 {
		seconds(3, "activeDeadlineSeconds", c.timeout)
	}
	line(3, "template:")
	line(4, "spec:")
	line(5, "restartPolicy: Never")
	line(5, "shareProcessNamespace: true") // as PID 1, most programs would ignore TERM
	seconds(5, "terminationGracePeriodSeconds", c.grace)
	line(5, "containers:")
	line(6, "- name: job")
	text(7, "image", c.image)
	line(7, "command:")
	for _, word := range c.command {
		line(8, "- "+strconv.Quote(escapeReferences(word)))
	}
	if len(c.env) > 0 {
		line(7, "env:")
	}
	for _, variable := range c.env {
		name, value, _ := strings.Cut(variable, "=")
		text(8, "- name", name)
		text(9, "value", escapeReferences(value))
	}
	return b.String()
}

// escapeReferences doubles each $ that Kubernetes would act on: it expands $(NAME),
// and reads $$ as one.
func escapeReferences(word string) string {
	var b strings.Builder
	for i := range len(word) {
		if strings.HasPrefix(word[i:], "$(") || strings.HasPrefix(word[i:], "$$") {
			b.WriteByte('$')
		}
		b.WriteByte(word[i])
	}
	return b.String()
}
