package record

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"sort"
	"sync"
	"time"

	"github.com/every/every/cli/internal/problem"
)

const (
	// checkedBytes is how much of a record is decoded in full while it is
	// indexed. Beyond that, damage within a run's output shows when it is loaded.
	checkedBytes = 4 << 20
	// blockSize is the entries in each block of an index, which so grows without copying.
	blockSize = 4096
)

// An Index finds the runs of a record, numbered from 0, with 16 bytes for each.
// It is safe for concurrent use, even while it is being built.
type Index struct {
	name string
	file io.ReaderAt

	mu     sync.RWMutex // guards the rest
	blocks []*[blockSize]entry
	length int
	jobs   []string
	gaps   []gap
}

type entry struct {
	offset  int64
	seconds float32 // the run's duration
	tag     uint32  // twice its index in jobs, plus 1 if it failed
}

// A gap is where lines with no run have put the line numbers ahead.
type gap struct{ run, line int }

// NewIndex returns an empty index of file, which has the given name in messages.
func NewIndex(name string, file io.ReaderAt) *Index { return &Index{name: name, file: file} }

// Build adds the runs in the file, reading it from the start by way of in, to
// its end. It calls warn for each line that is cut.
func (x *Index) Build(in io.Reader, warn func(error)) error {
	r := NewReader(x.name, in, warn)
	jobs := map[string]uint32{} // by name as it is written, escapes and all
	lastLine := 0
	for {
		err := r.nextLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		s, skimmed := skim(r.line)
		job, known := jobs[string(s.job)]
		if !skimmed || !known || r.end <= checkedBytes {
			key := string(s.job)
			run, ok, err := r.decode()
			if err != nil {
				return err
			}
			if !ok {
				continue
			}
			s = summary{failed: run.Failed(), duration: run.Duration}
			job = x.jobNumber(jobs, run.Job)
			if skimmed {
				jobs[key] = job
			}
		}
		x.add(r.start, job, s, r.number, r.number != lastLine+1)
		lastLine = r.number
	}
}

// jobNumber returns the index in x.jobs of a name, which it adds if that is new.
func (x *Index) jobNumber(known map[string]uint32, name string) uint32 {
	key := `"` + name // no name as it is written starts with a quote
	job, ok := known[key]
	if !ok {
		x.mu.Lock()
		defer x.mu.Unlock()
		job = uint32(len(x.jobs))
		x.jobs = append(x.jobs, name)
		known[key] = job
	}
	return job
}

func (x *Index) add(offset int64, job uint32, s summary, line int, afterGap bool) {
	e := entry{offset: offset, seconds: float32(s.duration.Seconds()), tag: job << 1}
	if s.failed {
		e.tag |= 1
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if afterGap {
		x.gaps = append(x.gaps, gap{x.length, line})
	}
	if x.length%blockSize == 0 {
		x.blocks = append(x.blocks, new([blockSize]entry))
	}
	*x.entry(x.length) = e
	x.length++
}

// entry returns entry n. The caller holds mu.
func (x *Index) entry(n int) *entry { return &x.blocks[n/blockSize][n%blockSize] }

// Len returns the number of runs.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.length
}

// Summary returns what is known of run n without reading the file.
func (x *Index) Summary(n int) (job string, duration time.Duration, failed bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	e := x.entry(n)
	return x.jobs[e.tag>>1], time.Duration(float64(e.seconds) * float64(time.Second)), e.tag&1 != 0
}

// Load reads run n from the file.
func (x *Index) Load(n int) (Run, error) {
	offset, number := x.locate(n)
	line, err := bufio.NewReader(io.NewSectionReader(x.file, offset, math.MaxInt64)).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return Run{}, fmt.Errorf("cannot read %s: %w", x.name, problem.Cause(err))
	}
	run, err := decode(trim(line))
	if err != nil {
		return Run{}, notRecord(x.name, number, err)
	}
	return run, nil
}

// locate returns the offset of run n, and the number of its line.
func (x *Index) locate(n int) (offset int64, line int) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	last := gap{run: 0, line: 1}
	if i := sort.Search(len(x.gaps), func(i int) bool { return x.gaps[i].run > n }); i > 0 {
		last = x.gaps[i-1]
	}
	return x.entry(n).offset, last.line + n - last.run
}
