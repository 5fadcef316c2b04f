package journal

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/every/every/cli/internal/folder"
)

// A testJob writes runs to a job's folder, and reads them back.
type testJob struct {
	*testing.T
	dir     folder.Folder
	options Options
	writer  *Writer
}

func newJob(t *testing.T, options Options) *testJob {
	t.Parallel()
	dir, err := folder.Open(t.TempDir())
	options.Changed = func() {}
	j := &testJob{T: t, dir: dir, options: options}
	j.must(err)
	t.Cleanup(dir.Close)
	j.restart()
	return j
}

func (j *testJob) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

// restart is a new keeper.
func (j *testJob) restart() {
	w := NewWriter(j.dir, j.options)
	j.Cleanup(func() { j.must(w.Idle()) })
	j.writer = w
}

func (j *testJob) begin(number int) *Run {
	run := &Run{Number: number}
	j.must(j.writer.Begin(run))
	return run
}

func (j *testJob) print(run *Run, text string) {
	output, _ := j.writer.Logs()
	_, err := io.WriteString(j.writer.WriterFor(run.Number, output), text)
	j.must(err)
}

func (j *testJob) end(run *Run) {
	run.State = Done
	j.must(j.writer.Close(run))
	j.must(j.writer.Idle())
}

func (j *testJob) run(number int, text string) {
	run := j.begin(number)
	j.print(run, text)
	j.end(run)
}

func (j *testJob) runs(first, last int) []Run {
	runs, err := Runs(j.dir, first, last)
	j.must(err)
	return runs
}

func (j *testJob) wantNumbers(last int, want string) {
	j.Helper()
	var numbers []int
	for _, run := range j.runs(1, last) {
		numbers = append(numbers, run.Number)
	}
	if got := fmt.Sprint(numbers); got != want {
		j.Errorf("the rows are %s, want %s", got, want)
	}
}

func (j *testJob) wantOutput(number int, want string, wantComplete bool) {
	j.Helper()
	reader := NewRunReader(j.dir, Output)
	defer reader.Close()
	var got strings.Builder
	complete, err := reader.Copy(&got, &j.runs(number, number)[0])
	j.must(err)
	if got.String() != want || complete != wantComplete {
		j.Errorf("run %d: got %d bytes, %.80q, complete %t; want %d, %.80q, %t",
			number, got.Len(), got.String(), complete, len(want), want, wantComplete)
	}
}

func (j *testJob) wholeLog() string {
	tail := NewTail(j.dir, Output)
	defer tail.Close()
	log, err := io.ReadAll(tail)
	j.must(err)
	return string(log)
}

func TestRowKeepsEveryField(t *testing.T) {
	at := func(n int64) time.Time { return time.Unix(2e9, n).UTC() }
	want := Run{
		Number: 1 << 30, State: Failed, Scheduled: at(1), Started: at(2), Duration: 3, Exit: 255, TimedOut: true, Closed: true,
		Group: 1 << 22, GroupStarted: at(4), from: [streams]position{{5, 6}, {7, 8}}, to: [streams]position{{9, 1 << 40}, {11, 12}},
	}
	row := want.encode()
	var got Run
	if len(row) != rowSize || !got.decode(row) || got != want {
		t.Errorf("got %+v from %d bytes, want %+v", got, len(row), want)
	}
}

func TestHistoryKeepsTheNewest(t *testing.T) {
	j := newJob(t, Options{Overlap: true})
	slow := j.begin(1)
	const last = Capacity + 700
	for number := 2; number <= last; number++ {
		j.begin(number)
	}
	j.end(slow) // a later run has its place by now
	runs := j.runs(1, last)
	if len(runs) != Capacity || runs[0].Number != 701 || runs[Capacity-1].Number != last {
		t.Errorf("%d rows, from run %d", len(runs), runs[0].Number)
	}
	if stat, _ := j.dir.Stat(historyFile); stat.Size != Capacity*rowSize {
		t.Errorf("the file has %d bytes", stat.Size)
	}
}

func TestTornRowCostsOnlyItself(t *testing.T) {
	j := newJob(t, Options{})
	j.run(1, "one\n")
	j.run(2, "two\n")
	whole, err := j.dir.ReadFile(historyFile)
	j.must(err)
	for kept := rowSize; kept < 2*rowSize; kept++ {
		j.must(j.dir.WriteFile(historyFile, whole[:kept]))
		j.wantNumbers(2, "[1]")
	}
	j.must(j.dir.WriteFile(historyFile, append(whole[:rowSize+50], bytes.Repeat([]byte("junk"), 99)...)))
	j.restart()
	j.run(3, "three\n")
	j.wantNumbers(9, "[1 3]")
	j.wantOutput(3, "three\n", true)
}

func TestLostRunKeepsItsOutput(t *testing.T) {
	for _, json := range []bool{false, true} {
		t.Run(fmt.Sprint("JSON ", json), func(t *testing.T) {
			j := newJob(t, Options{JSON: json})
			j.print(j.begin(1), "cut sho")
			j.wantOutput(1, "cut sho", true)
			j.must(CloseLost(j.dir, j.runs(1, 1)))
			j.restart()
			j.run(2, "next\n")
			j.wantOutput(1, "cut sho", true)
			j.wantOutput(2, "next\n", true)
			want := map[bool]string{false: "cut shonext\n", true: "cut sho\nnext\n"}[json]
			if state := j.runs(1, 1)[0].State; state != Lost || j.wholeLog() != want {
				t.Errorf("run 1 is %v, and the log %q", state, j.wholeLog())
			}
		})
	}
}

func TestRowLeftOpenEndsAtTheNext(t *testing.T) {
	j := newJob(t, Options{})
	j.print(j.begin(1), "one\n")
	j.run(2, "two\n")
	j.wantOutput(1, "one\n", true)
}

func TestOverlappingRunsAreToldApart(t *testing.T) {
	j := newJob(t, Options{Overlap: true})
	random := rand.New(rand.NewPCG(2, 0))
	follower := NewRunReader(j.dir, Output)
	defer follower.Close()
	var open []*Run
	var all strings.Builder
	printed, followed := map[int]string{}, map[int]*bytes.Buffer{}
	follow := func(run *Run) {
		_, err := follower.Copy(followed[run.Number], run)
		j.must(err)
	}
	for len(printed) < 200 || len(open) > 0 {
		if len(printed) < 200 && (len(open) == 0 || random.IntN(6) == 0) {
			run := j.begin(len(printed) + 1)
			open = append(open, run)
			printed[run.Number], followed[run.Number] = "", new(bytes.Buffer)
		}
		i := random.IntN(len(open))
		switch run := open[i]; random.IntN(6) {
		case 0:
			j.end(run)
			follow(run)
			open = append(open[:i], open[i+1:]...)
		case 1:
			follow(run)
		default:
			text := strings.Repeat(fmt.Sprint(run.Number, " "), 1+random.IntN(3))
			j.print(run, text)
			printed[run.Number] += text
			all.WriteString(text)
		}
	}
	for number, text := range printed {
		j.wantOutput(number, text, true)
		if got := followed[number].String(); got != text {
			t.Errorf("following run %d gave %q, want %q", number, got, text)
		}
	}
	if j.wholeLog() != all.String() {
		t.Error("the whole log is not the bytes in the order of writing")
	}
}

func TestTornMarkIsWrittenOver(t *testing.T) {
	j := newJob(t, Options{Overlap: true})
	j.run(1, "one\n")
	index, err := j.dir.Open(Output.index(1), os.O_WRONLY|os.O_APPEND)
	j.must(err)
	_, err = index.WriteString("tor")
	j.must(err)
	j.must(index.Close())
	j.restart()
	j.run(2, "two\n")
	j.wantOutput(1, "one\n", true)
	j.wantOutput(2, "two\n", true)
}

func TestDroppedOutputIsReported(t *testing.T) {
	for _, overlap := range []bool{false, true} {
		t.Run(fmt.Sprint("overlap ", overlap), func(t *testing.T) {
			j := newJob(t, Options{Overlap: overlap})
			part := strings.Repeat("x", partSize-1) + "\n"
			j.run(1, "gone\n")
			j.run(2, "")
			j.run(3, part)
			j.run(4, part) // it begins where a part ends
			j.run(5, "last\n")
			j.wantOutput(1, "", false)
			j.wantOutput(2, "", true)
			j.wantOutput(4, part, true)
			j.wantOutput(5, "last\n", true)
			if j.dir.Has(Output.part(1)) || j.dir.Has(Output.index(1)) {
				t.Error("the first part is still there")
			}
		})
	}
}
