package reconcile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/job"
)

func load(t *testing.T, lines string, old []Identity, defaults ...flags.Setting) *Plan {
	t.Helper()
	path := filepath.Join(t.TempDir(), "jobs")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(lines, "|", "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	o, err := job.Parse(append(defaults, flags.Setting{Name: "file", Value: path}), nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := Load(o, job.FileContext{Now: time.Now(), IsCommand: func(string) bool { return false }}, old)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func identities(plan *Plan) (all []Identity) {
	for _, line := range plan.Lines {
		all = append(all, Identity{Key: line.Source.Key, Name: line.Definition.Name, Words: line.Definition.Command.Words})
	}
	return all
}

func describe(plan *Plan) (text string) {
	for _, step := range plan.Steps {
		if step.Keep >= 0 {
			text += fmt.Sprintf("keep %d, ", step.Keep)
		} else {
			text += fmt.Sprintf("add %v, ", step.Replaces)
		}
	}
	return text + fmt.Sprintf("retire %v", plan.Retire)
}

func TestPlans(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"moved", "@daily a|@daily b", "# note|@daily b|@daily a", "keep 1, keep 0, retire []"},
		{"twins", "@daily a|@daily a", "@daily a", "keep 0, retire [1]"},
		{"emptied", "@daily a", "", "retire [0]"},
		{"a setting above", "@daily a|@daily b", "@daily a|X=1|@daily b", "keep 0, add [1], retire [1]"},
		{"the same command", "@daily cd a|@daily cd b", "@hourly cd b|@hourly cd a", "add [1], add [0], retire [0 1]"},
		{"the same name", "every 1s --name n a|@daily k", "@daily k|every 2s --name n b", "keep 1, add [0], retire [0]"},
		{"the same place", "@daily k|@daily a|@daily l", "@daily k|@daily b|@daily l", "keep 0, add [1], keep 2, retire [1]"},
		{"unrelated", "@daily a|@daily k", "@daily k|@daily b", "keep 1, add [], retire [0]"},
		{"two merged", "@daily a|@hourly a", "@weekly a", "add [0 1], retire [0 1]"},
	} {
		if got := describe(load(t, c.after, identities(load(t, c.before, nil)))); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAChangedDefaultChangesEveryLine(t *testing.T) {
	quiet, timeout := flags.Setting{Name: "quiet"}, flags.Setting{Name: "timeout", Value: "1s"}
	old := identities(load(t, "@daily a", nil, quiet, timeout))
	if got := describe(load(t, "@daily a", old, timeout, quiet)); got != "keep 0, retire []" {
		t.Errorf("the same defaults in another order: %s", got)
	}
	if got := describe(load(t, "@daily a", old, quiet)); got != "add [0], retire [0]" {
		t.Errorf("other defaults: %s", got)
	}
}

func TestALineThatComesBackReplacesItsRetiredSelf(t *testing.T) {
	old := []Identity{{Name: "a", Words: []string{"a"}}}
	if got := describe(load(t, "@daily b|@daily a", old)); got != "add [], add [0], retire [0]" {
		t.Error(got)
	}
}

// Keys are stored with detached jobs: another digest would restart them all.
func TestKeysNeverChange(t *testing.T) {
	plan := load(t, "X=1|@daily a", nil, flags.Setting{Name: "timeout", Value: "1s"})
	if got := plan.Lines[0].Source.Key; got != "6d10797d469cfdb1" {
		t.Errorf("the key is %s", got)
	}
}
