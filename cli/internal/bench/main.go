//go:build linux

// Bench runs every beside watch, hwatch and a bash loop, in turns, and prints
// a table of ratios. It needs Linux and a C compiler, and the module's root as
// its directory.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
)

//go:embed testdata/stamp.c
var stampSource string

var tools = []string{"every", "watch", "hwatch", "bash"}

// A lab is where trials run.
type lab struct {
	dir   string
	paths map[string]string // of the tools that were found
}

func main() {
	rounds := flag.Int("rounds", 5, "how many times to repeat each trial; the median counts")
	only := flag.String("only", "", "run only the trials whose names match this pattern")
	binary := flag.String("every", "", "measure this binary, and not a fresh go install")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*rounds, *only, *binary); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(rounds int, only, binary string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "every-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := &lab{dir: dir, paths: map[string]string{"every": binary}}
	if err := l.prepare(); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nmeasure\t%s\tratio\ttarget\n", strings.Join(tools, "\t"))
	for _, t := range trials {
		if !chosen.MatchString(t.name) {
			continue
		}
		log.Printf("measuring: %s", t.name)
		results, err := l.repeat(t, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		for i, m := range t.measures {
			fmt.Fprintln(table, m.row(i, results))
		}
	}
	return table.Flush()
}

// prepare builds every and the program to be run, and finds the peers.
func (l *lab) prepare() error {
	compile := exec.Command("cc", "-O2", "-static", "-o", l.file("stamp"), "-x", "c", "-")
	compile.Stdin = strings.NewReader(stampSource)
	builds := []*exec.Cmd{compile}
	if l.paths["every"] == "" {
		install := exec.Command("go", "install", ".")
		install.Env = append(os.Environ(), "GOBIN="+l.dir)
		builds, l.paths["every"] = append(builds, install), l.file("every")
	}
	for _, cmd := range builds {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	for _, peer := range tools[1:] {
		path, err := exec.LookPath(peer)
		version, _ := exec.Command(path, "--version").Output()
		if err != nil || strings.HasPrefix(string(version), "every ") {
			fmt.Printf("%s: not found, so left out\n", peer)
			continue
		}
		l.paths[peer] = path
		first, _, _ := strings.Cut(string(version), "\n")
		fmt.Println(first)
	}
	return nil
}

func (l *lab) file(name string) string { return filepath.Join(l.dir, name) }

// repeat runs a trial for each tool in turn, and returns the medians by tool.
func (l *lab) repeat(t trial, rounds int) (map[string][]float64, error) {
	samples := map[string][][]float64{}
	for range t.rounds(rounds) {
		for _, tool := range tools {
			if l.paths[tool] == "" || t.args[tool] == nil {
				continue
			}
			values, err := l.try(t, tool)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", tool, err)
			}
			samples[tool] = append(samples[tool], values)
		}
	}
	medians := map[string][]float64{}
	for tool, rounds := range samples {
		for i := range t.measures {
			var values []float64
			for _, round := range rounds {
				values = append(values, round[i])
			}
			medians[tool] = append(medians[tool], median(values))
		}
	}
	return medians, nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// A measure is one row of the table. Less is better.
type measure struct {
	name, unit string
	// against lists the peers whose best figure ours is divided by. With none,
	// target is in the measure's own unit.
	against []string
	target  float64 // negative if there is none
}

func (m measure) row(index int, results map[string][]float64) string {
	cells := []string{m.name + ", " + m.unit}
	for _, tool := range tools {
		cell := ""
		if values := results[tool]; values != nil {
			cell = figure(values[index])
		}
		cells = append(cells, cell)
	}
	ours, best, ratio := results["every"][index], math.Inf(1), ""
	for _, peer := range m.against {
		if values := results[peer]; values != nil && values[index] < best {
			best = values[index]
			ratio = fmt.Sprintf("%.3g of %s", ours/best, peer)
		}
	}
	if m.against != nil {
		ours /= best
	}
	verdict := fmt.Sprintf("%.3g: met", m.target)
	switch {
	case m.target < 0 || m.against != nil && ratio == "":
		verdict = ""
	case ours > m.target:
		verdict = fmt.Sprintf("%.3g: MISSED", m.target)
	}
	return strings.Join(append(cells, ratio, verdict), "\t")
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
