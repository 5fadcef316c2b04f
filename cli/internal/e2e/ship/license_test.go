package ship_test

import (
	"debug/buildinfo"
	"os/exec"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

func TestLicensesCoverWhatIsLinked(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("sh", "packaging/licenses.sh", testbed.Binary())
	cmd.Dir = root
	got := run(t, cmd)
	if got.status != 0 || got.stderr != "" {
		t.Fatalf("status %d, stderr %q", got.status, got.stderr)
	}
	build, err := buildinfo.ReadFile(testbed.Binary())
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"======== " + build.GoVersion + ": LICENSE\n", "The Go Authors", "Apache License", "Permission is hereby granted"}
	for _, module := range build.Deps {
		want = append(want, "======== "+module.Path+" "+module.Version+": ")
	}
	for _, text := range want {
		if !strings.Contains(got.stdout, text) {
			t.Errorf("the licences lack %q", text)
		}
	}
	if strings.Contains(got.stdout, "go.uber.org/goleak") {
		t.Error("the licences include that of a module which only tests use")
	}
}
