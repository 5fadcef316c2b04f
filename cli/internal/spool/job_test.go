package spool

import (
	"slices"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/job"
)

// A keeper fails a job that has an option it does not know. So a new option must
// be kept out of records, or come with a new Version that makes old keepers hand over.
func TestEveryOptionHasItsPlaceInTheFormat(t *testing.T) {
	stored := map[int][]string{
		1: version1Options,
		2: strings.Fields("failures summary fail-if-any stop-on retry-on on-success on-recover"),
	}
	const neverDetached = "dry-run now stdin foreground last watch diff plot help version header no-wrap plot-rate record"

	placed := slices.Concat(unstored, strings.Fields(neverDetached))
	for version := 1; version <= Version; version++ {
		placed = append(placed, stored[version]...)
	}
	var options []string
	for _, option := range job.Table.Options {
		options = append(options, option.Name)
	}
	slices.Sort(placed)
	if slices.Sort(options); !slices.Equal(options, placed) {
		t.Errorf("the options are\n%s\nbut format %d accounts for\n%s", options, Version, placed)
	}
}
