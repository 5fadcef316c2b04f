package jobs

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/output"
)

func TestAShellReadsQuotedWordsBack(t *testing.T) {
	pieces := []string{"a", "7", " ", "'", `"`, `\`, `\n`, `\c`, "%s", "$", "`", ")", "!", "-", "\n", "\t", "\x1b", "\x01", "\xff", "é", "\u202e", "\u009b"}
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 300)
	for i := range words {
		for range random.IntN(6) {
			words[i] += pieces[random.IntN(len(pieces))]
		}
		words[i] = strings.TrimRight(words[i], "\n") // not every sh has $'...'
	}
	quoted := quoteVisibly(words...)
	if output.Sanitize(quoted) != quoted {
		t.Errorf("it has control characters: %q", quoted)
	}
	printed, err := exec.Command("/bin/sh", "-c", `printf '%s\000' `+quoted).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(printed) != want {
		t.Errorf("got %q and %v, want %q", printed, err, want)
	}
}
