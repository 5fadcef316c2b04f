// Package released gives tests the first release of every, built from git
// history, so that they can hold today's code to what it promised. Only tests
// may import it.
package released

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Commit is the first release.
const Commit = "2764ce4d120b4ae4fcc4baf8c2848ab495a0bd51"

// startDir and startEnv are kept because tests change both before they first
// ask for the release.
var (
	startDir, _ = os.Getwd()
	startEnv    = os.Environ()
)

// tempDir holds the source and the binary. It is "" until they are asked for.
var tempDir string

var (
	findOnce    = sync.OnceValues(findCheckout)
	extractOnce = sync.OnceValues(extract)
	buildOnce   = sync.OnceValues(build)
)

// Source returns a folder that holds the release's source. In a checkout that
// lacks the commit it skips the test, or fails it if CI is set.
func Source(t testing.TB) string {
	t.Helper()
	if _, err := findOnce(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("git history lacks the release: %v", err)
		}
		t.Skipf("git history lacks the release: %v", err)
	}
	source, err := extractOnce()
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// Binary returns the path of the release's binary, which is named every and is
// alone in its folder. The first call builds it. It skips as [Source] does.
func Binary(t testing.TB) string {
	t.Helper()
	Source(t)
	binary, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// Cleanup removes the source and the binary. Defer it in TestMain.
func Cleanup() {
	if tempDir != "" {
		os.RemoveAll(tempDir)
	}
}

// findCheckout returns the top of the checkout, if its history has the commit.
func findCheckout() (string, error) {
	if _, err := run(startDir, "git", "cat-file", "-e", Commit+"^{commit}"); err != nil {
		return "", err
	}
	return run(startDir, "git", "rev-parse", "--show-toplevel")
}

func extract() (string, error) {
	checkout, err := findOnce()
	if err != nil {
		return "", err
	}
	tempDir, err = os.MkdirTemp("", "every-released-")
	if err != nil {
		return "", err
	}
	archive := filepath.Join(tempDir, "source.tar")
	if _, err := run(checkout, "git", "archive", "--prefix=source/", "--output", archive, Commit); err != nil {
		return "", err
	}
	_, err = run(tempDir, "tar", "-xf", archive)
	return filepath.Join(tempDir, "source"), err
}

func build() (string, error) {
	source, err := extractOnce()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(tempDir, "bin", "every")
	// With -trimpath, the build cache serves a copy of the source in any folder.
	_, err = run(source, "env", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-trimpath", "-o", binary, ".")
	return binary, err
}

// run returns a command's output, without the final newline.
func run(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = startEnv
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
