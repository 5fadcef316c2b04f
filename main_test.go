//go:build unix

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/every/every/"

// linked returns the packages that pkg is built from.
func linked(t *testing.T, pkg string) []string {
	t.Helper()
	out, err := exec.Command("go", "list", "-buildvcs=false", "-deps", pkg).Output()
	if err != nil {
		t.Fatalf("listing %s: %v", pkg, err)
	}
	return strings.Fields(string(out))
}

func TestImportsRunOneWay(t *testing.T) {
	for pkg, allowed := range map[string][]string{"./queue": {"queue"}, "./runner": {"queue", "runner"}} {
		for _, dependency := range linked(t, pkg) {
			path, ours := strings.CutPrefix(dependency, module)
			if top, _, _ := strings.Cut(path, "/"); ours && !slices.Contains(allowed, top) {
				t.Errorf("%s imports %s", pkg, dependency)
			}
		}
	}
}

// With cgo a plain go install would link dynamically, and start more slowly.
func TestTheBinaryNeedsNoCgoAndNoTestCode(t *testing.T) {
	for _, dependency := range linked(t, ".") {
		if slices.Contains([]string{"runtime/cgo", "net", "os/user", "testing"}, dependency) {
			t.Errorf("the binary imports %s", dependency)
		}
	}
}
