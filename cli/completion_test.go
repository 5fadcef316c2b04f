package cli

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/every/every/completions"
)

// completionTable returns the table of options at the top of a shell's script.
func completionTable(t *testing.T, shell string) string {
	t.Helper()
	_, table, _ := strings.Cut(shippedFile(t, completions.Scripts, "every."+shell), "'\n")
	table, _, _ = strings.Cut(table, "'")
	return table
}

// completionRow returns the first four columns of an option's row.
func completionRow(command string, o shippedOption) string {
	value := cmp.Or(strings.Join(o.choices, ","), o.value, "-")
	if o.optional {
		value = "[" + value + "]"
	}
	switch o.name {
	case "--help":
		command = "any"
	case "--shell":
		value = "PROG" // a column is one word
	}
	return strings.Join([]string{command, cmp.Or(o.letter, "-"), cmp.Or(o.name, "-"), value}, " ")
}

func TestCompletionsHaveEveryOption(t *testing.T) {
	table := completionTable(t, "bash")
	for _, shell := range []string{"zsh", "fish"} {
		if completionTable(t, shell) != table {
			t.Errorf("the tables of every.bash and every.%s differ", shell)
		}
	}
	var want, got []string
	for command, options := range shippedCommands() {
		if command != "every" {
			want = append(want, "first - "+command+" -")
		}
		for _, o := range options {
			want = append(want, completionRow(command, o))
		}
	}
	for line := range strings.Lines(table) {
		columns := strings.Fields(line)
		if len(columns) < 5 {
			t.Fatalf("the row %q has no description", line)
		}
		row := strings.Join(columns[:4], " ")
		if got = append(got, row); !slices.Contains(want, row) {
			t.Errorf("the completions have the row %q, which the help does not", row)
		}
	}
	for _, row := range want {
		if !slices.Contains(got, row) {
			t.Errorf("the completions lack the row %q", row)
		}
	}
}
