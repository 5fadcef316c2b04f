package runner

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shell is a job that runs line back to back, with $n as the run's number.
func shell(line string, rules Rules) Job {
	return Job{Command: Command{Words: []string{"n=$EVERY_RUN; " + line}}, Schedule: rate(0), Rules: rules, Grace: sec}
}

func text(t *testing.T, h *Held) string {
	data, err := io.ReadAll(h.Reader())
	if err != nil || int64(len(data)) != h.Len() {
		t.Errorf("read %d of %d held bytes: %v", len(data), h.Len(), err)
	}
	return string(data)
}

func TestGoalsOnOutput(t *testing.T) {
	re := regexp.MustCompile
	for _, c := range []struct {
		name, line string
		rules      Rules
		reason     Reason
		run        int
	}{
		{"change", `echo $((n / 3))`, Rules{UntilChange: true}, GoalMet, 3},
		{"a failed run is no change", `echo $n; [ $n -ge 4 ]`, Rules{UntilChange: true}, GoalMet, 4},
		{"stderr is no change", `echo $n >&2`, Rules{UntilChange: true}, OutOfRuns, 6},
		{"unless all is compared", `echo $n >&2; false`, Rules{UntilChange: true, CompareAll: true}, GoalMet, 2},
		{"a final newline is a change", `printf a; [ $n -lt 2 ] || echo`, Rules{UntilChange: true}, GoalMet, 2},
		{"ignored text", `echo "at $n$n, ok"; printf "t=$n"`, Rules{UntilChange: true, Ignore: []*regexp.Regexp{re(`at \d+`), re(`\d$`)}}, OutOfRuns, 6},
		{"stable", `echo $((n > 1))`, Rules{UntilStable: 2}, GoalMet, 4},
		{"a failure breaks the row", `echo same; [ $n != 3 ]`, Rules{UntilStable: 2}, GoalMet, 5},
		{"no output is stable too", `:`, Rules{UntilStable: 1}, GoalMet, 2},
		{"match on stderr, unfinished", `printf "n=$n" >&2; false`, Rules{UntilMatch: re(`^n=2$`)}, GoalMet, 2},
		{"match before CRLF", `printf 'ok\r\n'`, Rules{UntilMatch: re(`ok$`)}, GoalMet, 1},
		{"match in mid-run", `echo ready; sleep 1000`, Rules{UntilMatch: re(`ready`), UntilFailure: true}, GoalMet, 1},
		{"no match across lines", `echo a; echo b`, Rules{UntilMatch: re(`a\sb`)}, OutOfRuns, 6},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.rules.Count = 6
			o := newRig(t, Config{}).finish(shell(c.line, c.rules)).outcome
			if o.Reason != c.reason || o.Run != c.run {
				t.Errorf("the outcome is %+v, want reason %d on run %d", o, c.reason, c.run)
			}
		})
	}
}

func TestAChangeIsSeenBeyondWhatIsHeld(t *testing.T) {
	job := shell(`echo $((n / 2)); head -c 300000 /dev/zero; echo end`, Rules{Count: 3})
	job.Compare, job.Hold = true, 4
	rec := newRig(t, Config{}).finish(job)
	each(t, "changed", rec.results, func(r Result) bool { return r.Changed }, false, true, false)
	equal(t, "the held output", text(t, &rec.results[0].Stdout), "end\n")
	equal(t, "what was cut", rec.results[0].Stdout.Cut(), 300002)
}

func TestHooks(t *testing.T) {
	job := shell(`echo out$((n / 3)); [ $n != 2 ] || exit 9`, Rules{Count: 3})
	job.Hold = 100
	job.OnFailure = `echo failed $EVERY_RUN $EVERY_EXIT $(cat); exit 4`
	job.OnChange = `echo changed $EVERY_RUN $EVERY_EXIT $(cat) >&2`
	var hooks bytes.Buffer
	r := newRig(t, Config{})
	rec := r.startWith(job, Output{Hooks: &hooks})
	r.endedWith(rec, Completed, 0)
	equal(t, "the hooks' output", hooks.String(), "failed 2 9 out0\nchanged 3 0 out1\n")
	equal(t, "the notices", strings.Join(rec.notices, "|"), "the on-failure hook failed after run 2: exit status 4")
}

func TestARunHasItsOwnSurroundings(t *testing.T) {
	dir := t.TempDir()
	job := shell(`echo $A $B $C $(umask) $(cat); ls`, Rules{Count: 2})
	job.Command.Dir, job.Command.Umask, job.Input = dir, new(0o027), []byte("input")
	job.Command.Env, job.Command.Settings = []string{"A=1", "B=1", "EVERY_RUN=9"}, []string{"B=2", "B=3"}
	if err := os.WriteFile(filepath.Join(dir, "here"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout bytes.Buffer
	<-newRig(t, Config{}).startWith(job, Output{Stdout: &stdout, Env: []string{"C=4"}}).done
	equal(t, "the output", stdout.String(), strings.Repeat("1 3 4 0027 input\nhere\n", 2))
}

func TestWhatGoesMissingLater(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "once")
	if err := os.WriteFile(program, []byte("rm \"$0\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, Config{})
	rec := r.finish(Job{Command: Command{Words: []string{program}}, Schedule: rate(0), Rules: Rules{Count: 3}})
	each(t, "statuses", rec.results, func(r Result) int { return r.Exit }, 0, 127, 127)

	job := shell(`rmdir "$PWD"`, Rules{Count: 3})
	job.Command.Dir = dir
	rec = r.finish(job)
	r.endedWith(rec, Aborted, 125)
	if err := rec.outcome.Err; err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("the cause is %v", err)
	}
}

func TestLinesAreCutAlikeHoweverTheyArrive(t *testing.T) {
	long := strings.Repeat("x", longestLine)
	want := []string{"a", "", long, long, "y", long, long, "tail"}
	data := []byte("a\n\n" + long + "\n" + long + "y\n" + long + long + "tail")
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var got []string
		r := reader{match: func(line []byte) { got = append(got, string(line)) }}
		for piece := range slices.Chunk(data, []int{1 + random.IntN(70_000), longestLine + int(seed) - 10, len(data)}[seed%3]) {
			_, _ = r.Write(piece)
		}
		if r.finish(); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %d lines, want %d", seed, len(got), len(want))
		}
	}
}

func TestAHolderKeepsTheEnds(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		bytesOf := rand.NewChaCha8([32]byte{byte(seed)})
		h := holder{limit: 1 + random.Int64N(1<<random.IntN(19))}
		streams := [2]*Held{&h.stdout, &h.stderr}
		var all [2][]byte
		for range random.IntN(30) {
			i, piece := random.IntN(3)/2, make([]byte, random.IntN(1<<random.IntN(18)))
			_, _ = bytesOf.Read(piece)
			all[i] = append(all[i], piece...)
			h.keep(streams[i], piece)
		}
		equal(t, "the total held", h.stdout.Len()+h.stderr.Len(), min(h.limit, int64(len(all[0])+len(all[1]))))
		for i, held := range streams {
			if text(t, held) != string(all[i][held.Cut():]) || held.Len() < min(int64(len(all[i])), h.limit/2) {
				t.Fatalf("seed %d: stream %d holds %d of %d bytes, within %d", seed, i, held.Len(), len(all[i]), h.limit)
			}
		}
	}
}

func TestTheRunThatMatchedIsAChange(t *testing.T) {
	job := shell(`[ $n = 2 ] || exit 0; echo ready; sleep 1000`, Rules{UntilMatch: regexp.MustCompile(`ready`)})
	job.OnChange = "exit 1"
	rec := newRig(t, Config{}).finish(job)
	each(t, "changed", rec.results, func(r Result) bool { return r.Changed }, false, true)
	equal(t, "the number of hooks that ran", len(rec.notices), 0)
}

func TestLongOutputArrivesWholeAcrossPauses(t *testing.T) {
	var stdout, want bytes.Buffer
	for i := range 3 * 100_000 {
		fmt.Fprintln(&want, i%100_000+1)
	}
	job := shell(`for i in 1 2 3; do awk 'BEGIN { while (n++ < 100000) print n }'; sleep 0.02; done`, Rules{Count: 1})
	<-newRig(t, Config{}).startWith(job, Output{Stdout: &stdout}).done
	equal(t, "whether the output is whole", bytes.Equal(stdout.Bytes(), want.Bytes()), true)
}
