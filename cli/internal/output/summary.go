package output

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/runner"
)

// listedFailures is how many failed runs a summary gives the numbers of.
const listedFailures = 10

// A tally counts a job's runs. Its size does not depend on how many there are.
type tally struct {
	runs, failed, stopped, timeouts, missed int
	byStatus                                map[int]int // failures but for timeouts
	firstFailures                           []failure   // those with the lowest numbers, in order
	durations                               histogram   // of the runs that were not stopped
}

type failure struct{ run, status int }

func (t *tally) add(r *runner.Result) {
	t.runs++
	t.missed += r.Missed
	if r.Stopped {
		t.stopped++
		return
	}
	t.durations.add(r.Duration)
	if !r.Failed() {
		return
	}
	t.failed++
	at, _ := slices.BinarySearchFunc(t.firstFailures, r.Number, func(f failure, run int) int { return f.run - run })
	t.firstFailures = slices.Insert(t.firstFailures, at, failure{r.Number, r.Exit})
	t.firstFailures = t.firstFailures[:min(len(t.firstFailures), listedFailures)]
	if r.TimedOut {
		t.timeouts++
		return
	}
	if t.byStatus == nil {
		t.byStatus = map[int]int{}
	}
	t.byStatus[r.Exit]++
}

// lines returns the summary.
func (t *tally) lines() []string {
	counts := fmt.Sprintf("%s, %d failed", Plural(t.runs, "run"), t.failed)
	var causes []string
	for _, status := range slices.Sorted(maps.Keys(t.byStatus)) {
		causes = append(causes, fmt.Sprintf("%d with status %d", t.byStatus[status], status))
	}
	if t.timeouts > 0 {
		causes = append(causes, fmt.Sprintf("%d timed out", t.timeouts))
	}
	if causes != nil {
		counts += " (" + strings.Join(causes, ", ") + ")"
	}
	if t.stopped > 0 {
		counts += fmt.Sprintf(", %d stopped", t.stopped)
	}
	lines := []string{counts + ", " + Plural(t.missed, "missed slot")}
	if t.failed > 0 {
		lines = append(lines, t.failedRuns())
	}
	if d := &t.durations; d.count > 0 {
		line := fmt.Sprintf("duration: min %s, median %s, p95 %s, max %s",
			threeDigits(d.least), threeDigits(d.percentile(50)), threeDigits(d.percentile(95)), threeDigits(d.greatest))
		lines = append(lines, strings.ReplaceAll(line, "µs", "us"))
	}
	return lines
}

func (t *tally) failedRuns() string {
	numbers := make([]string, len(t.firstFailures))
	for i, f := range t.firstFailures {
		numbers[i] = strconv.Itoa(f.run)
	}
	line := "failed runs: " + strings.Join(numbers, ", ")
	if more := t.failed - len(numbers); more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	return line
}

// threeDigits rounds d by at most half a percent.
func threeDigits(d time.Duration) time.Duration {
	unit := time.Nanosecond
	for d >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit)
}

// bucketRatio is the ratio of a bucket's upper bound to its lower. A bucket's
// middle is thus within a quarter of a percent of all that it holds, and fewer
// than 9,000 buckets cover every duration.
const bucketRatio = 1.005

// A histogram counts durations in buckets of equal relative width.
type histogram struct {
	buckets         map[int]int
	count           int
	least, greatest time.Duration
}

func (h *histogram) add(d time.Duration) {
	if h.count == 0 {
		h.buckets, h.least = map[int]int{}, d
	}
	h.count++
	h.least, h.greatest = min(h.least, d), max(h.greatest, d)
	h.buckets[int(math.Log(float64(max(d, 1)))/math.Log(bucketRatio))]++
}

// percentile returns the least duration that at least the given percentage of
// the runs did not exceed.
func (h *histogram) percentile(percent int) time.Duration {
	rank := (h.count*percent + 99) / 100
	for _, bucket := range slices.Sorted(maps.Keys(h.buckets)) {
		rank -= h.buckets[bucket]
		if rank <= 0 {
			middle := time.Duration(math.Pow(bucketRatio, float64(bucket)+0.5))
			return min(max(middle, h.least), h.greatest)
		}
	}
	return h.greatest
}
