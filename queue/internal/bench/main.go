// Bench compares package queue with Java's ScheduledThreadPoolExecutor and
// with time.AfterFunc, and shows how its cost grows with the number of tasks.
// The subjects take turns, and each figure is the best of several rounds.
// Both runtimes keep their default memory settings, which GOGC and
// JAVA_TOOL_OPTIONS can change.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"text/tabwriter"
)

const (
	million = 1_000_000

	maxRatio = 0.75 // the target for each time, as a share of Java's
	maxBytes = 128  // the target for a waiting task's size
)

var labels = [measures]string{"schedule, ns", "cancel, ns", "schedule and run, ns", "run a backlog, ns", "bytes"}

// An entry keeps the best figures of its rounds with n tasks.
type entry struct {
	name  string
	n     int
	round func(n, repeats int) (score, error)
	best  score
}

func (c *entry) runRound() error {
	s, err := c.round(c.n, max(1, million/10/c.n))
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	for m, v := range s {
		if c.best[m] == 0 || v < c.best[m] {
			c.best[m] = v
		}
	}
	return nil
}

func main() {
	rounds := flag.Int("rounds", 7, "how many rounds each subject gets")
	flag.Parse()
	if err := bench(os.Stdout, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(out io.Writer, rounds int) (err error) {
	if rounds < 1 {
		return fmt.Errorf("-rounds %d is less than 1", rounds)
	}
	var sizes []*entry
	for n := 1000; n <= million; n *= 10 {
		sizes = append(sizes, &entry{name: "queue", n: n, round: queueRound})
	}
	java := &entry{name: "java", n: million}
	timers := &entry{name: "time.AfterFunc", n: million, round: afterFuncRound}
	all := append([]*entry{timers}, sizes...)
	vm, startErr := startJava()
	switch {
	case errors.Is(startErr, exec.ErrNotFound):
		fmt.Fprintln(out, "java was not found, so its figures are missing")
	case startErr != nil:
		return startErr
	default:
		defer func() { err = errors.Join(err, vm.close()) }()
		java.round = vm.round
		all = append(all, java)
	}
	for range rounds {
		for _, c := range all {
			if err := c.runRound(); err != nil {
				return err
			}
		}
	}

	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "A million tasks, best of %d rounds:\n\n", rounds)
	compare(w, sizes[len(sizes)-1].best, java.best, timers.best)
	fmt.Fprint(w, "\nGrowth. In brackets, the time over log2 of the tasks: it would be level but for cache misses.\n\n")
	growth(w, sizes)
	return w.Flush()
}

func compare(w io.Writer, ours, java, timers score) {
	fmt.Fprintln(w, "a task\tqueue\tJava\tratio\ttime.AfterFunc\tratio\ttarget")
	for m, label := range labels {
		target, met := fmt.Sprintf("%.2fx Java", maxRatio), float64(ours[m]) <= maxRatio*float64(java[m])
		if m == size {
			target, met = fmt.Sprint(maxBytes), ours[m] <= maxBytes
		}
		switch {
		case met:
			target += ": met"
		case m == size || java[m] != 0:
			target += ": missed"
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\n", label, ours[m], beside(ours[m], java[m]), beside(ours[m], timers[m]), target)
	}
}

// beside returns two cells: a peer's figure, and ours as a share of it.
func beside(ours, peer int64) string {
	if peer == 0 {
		return "-\t-"
	}
	return fmt.Sprintf("%d\t%.2fx", peer, float64(ours)/float64(peer))
}

func growth(w io.Writer, sizes []*entry) {
	// The time to schedule and run is left out: that queue never grows to n.
	shown := []int{schedule, cancel, drain}
	fmt.Fprint(w, "tasks")
	for _, m := range shown {
		fmt.Fprint(w, "\t", labels[m])
	}
	for _, c := range sizes {
		fmt.Fprint(w, "\n", c.n)
		for _, m := range shown {
			fmt.Fprintf(w, "\t%d (%.1f)", c.best[m], float64(c.best[m])/math.Log2(float64(c.n)))
		}
	}
	fmt.Fprintln(w)
}
