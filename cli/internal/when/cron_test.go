package when

import (
	"strings"
	"testing"
)

func TestCronTable(t *testing.T) {
	for _, row := range rows(t, "cron.tsv") {
		c, err := ParseCron(row[0], zone(t, row[1]))
		at := instant(t, row[2])
		if err != nil || strings.HasPrefix(row[3], "error") {
			wantTime(t, row[0], at, err, row[3])
			continue
		}
		for want := range strings.FieldsSeq(row[3]) {
			at = c.Next(at)
			wantTime(t, row[0], at, nil, want)
		}
	}
}
