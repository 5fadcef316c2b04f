package process_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../../../docs/" + name)
	check(t, err)
	return string(text)
}

// A recipe is what one section of the recipes page must do. The programs that it
// names are testdata/bin/standin.
type recipe struct {
	needs []string
	// endless, if set, is what out holds when the recipe is sent SIGTERM.
	endless string
	status  int
	// out is a pattern for all of stdout, and then of replicas.log.
	out string
}

var recipes = map[string]recipe{
	"Wait for a server":                        {needs: []string{"curl"}, out: `deployed\n`},
	"Wait in a Makefile":                       {needs: []string{"curl", "make"}, out: `\./suite\npassed\n`},
	"Retry with backoff":                       {out: `refused\nrefused\nuploaded\n`},
	"Retry a command that reads its input":     {out: `lost hello\nsent hello\n`},
	"Catch a flaky test":                       {status: 3, out: `run 4\n`},
	"Wait for a line in a log":                 {},
	"Wait until a value settles":               {out: `2 replicas\n`},
	"Act once something changes":               {out: `turned green\ndeployed\n`},
	"Log only the changes":                     {endless: " 2\n", status: 143, out: `\S+ 1\n\S+ 2\n`},
	"Raise an alarm at each failure":           {endless: "refused\nalert", status: 143, out: `(alert: status 1: refused\n){2}`},
	"Time a command":                           {needs: []string{"jq"}, out: `([\d.]+\n){3}`},
	"Put a time limit on a whole process tree": {out: `passed\n`},
	"Let the work in hand finish at shutdown":  {endless: "draining\n", status: 143, out: `(draining\ndrained\n)+`},
}

var example = regexp.MustCompile("(?m)^## (.*)\n\n```(sh|make)\n([^`]*)```\n")

func TestRecipes(t *testing.T) {
	t.Parallel()
	page := readDoc(t, "recipes.md")
	examples := example.FindAllStringSubmatch(page, -1)
	if blocks := strings.Count(page, "```") / 2; len(examples) != blocks || blocks != len(recipes) {
		t.Fatalf("the page has %d blocks, %d of them under a heading, for %d recipes", blocks, len(examples), len(recipes))
	}
	for _, found := range examples {
		t.Run(found[1], func(t *testing.T) {
			t.Parallel()
			want, ok := recipes[found[1]]
			if !ok {
				t.Fatal("no test says what this recipe does")
			}
			want.try(t, found[2], strings.TrimSpace(found[3]))
		})
	}
}

func (r recipe) try(t *testing.T, language, text string) {
	need(t, r.needs...)
	s := newScene(t)
	url, serve := reserve(t)
	serve(healthy)
	s.env = append(s.env, "URL="+url)
	s.write("server.log", "starting\nlistening on port 1\n")
	for name := range strings.FieldsSeq("alert deploy drain flaky replicas send status suite upload") {
		check(t, os.Symlink(filepath.Join(bin, "standin"), filepath.Join(s.dir, name)))
	}
	if language == "make" {
		s.write("Makefile", text+"\n")
		text = "make"
	}
	out := func() string { return s.read("out") + s.read("replicas.log") }
	if r.endless == "" {
		s.sh("exec >> out; " + text)
	} else {
		s.sh("exec >> out; exec " + text)
		s.WaitFor(r.endless, func(testbed.Screen) bool { return strings.Contains(out(), r.endless) })
		s.Signal(syscall.SIGTERM)
	}
	if status := s.Wait(); status != r.status || !regexp.MustCompile(`\A`+r.out+`\z`).MatchString(out()) {
		t.Errorf("status %d and output %q, want %d and %#q; the screen:\n%s", status, out(), r.status, r.out, s.Screen())
	}
}

func TestLinesForPeopleWhoAreMovingAreAccepted(t *testing.T) {
	t.Parallel()
	lines := regexp.MustCompile("(?m)\\| `every ([-\\d].*)` \\|$").FindAllStringSubmatch(readDoc(t, "moving.md"), -1)
	if len(lines) == 0 {
		t.Fatal("the page has no lines")
	}
	s := newScene(t)
	s.write("jobs", "@daily cmd\n")
	for _, line := range lines {
		cmd := exec.Command("/bin/sh", "-c", "every --dry-run "+line[1])
		cmd.Dir, cmd.Env = s.dir, s.env
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "\t") {
			t.Errorf("every %s: %v: %s", line[1], err, out)
		}
	}
}
