//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A trial is one task for every and its peers, and what is measured of it.
type trial struct {
	name string
	main bool // it is part of -quick
	// repeats is how many times each subject runs in a round. With 0 it runs once
	// in all.
	repeats  int
	measures []measure
	// setUp returns the subjects, every first; none if the trial cannot be held.
	setUp func(*bench) ([]subject, error)
}

// A subject is a tool in a trial. Its run returns a value for each measure.
type subject struct {
	name string
	run  func() ([]float64, error)
}

// A result is a subject's median for each measure.
type result struct {
	name   string
	values []float64
}

// repeat runs a trial's subjects in turns.
func (b *bench) repeat(t trial) ([]result, error) {
	defer b.cleanUp()
	subjects, err := t.setUp(b)
	if err != nil {
		return nil, err
	}
	samples := make([][][]float64, len(subjects)) // by subject, then by round
	for range max(t.repeats*b.rounds, 1) {
		for i, s := range subjects {
			values, err := s.run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			samples[i] = append(samples[i], values)
		}
	}
	results := make([]result, len(subjects))
	for i, s := range subjects {
		results[i].name = s.name
		for m := range t.measures {
			var values []float64
			for _, round := range samples[i] {
				values = append(values, round[m])
			}
			results[i].values = append(results[i].values, median(values))
		}
	}
	return results, nil
}

func (b *bench) cleanUp() {
	for _, f := range slices.Backward(b.cleanUps) {
		f()
	}
	b.cleanUps = nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// A measure is one row of the table. Less is better.
type measure struct {
	name, unit string
	// against lists the subjects whose best figure ours is divided by. With none,
	// target is in the measure's own unit.
	against []string
	target  float64
}

const noTarget = -1

func (m measure) row(index int, results []result) string {
	ours := results[0].values[index]
	best, ratio := math.Inf(1), ""
	var others []string
	for _, r := range results[1:] {
		value := r.values[index]
		others = append(others, r.name+" "+figure(value))
		if slices.Contains(m.against, r.name) && value < best {
			best = value
			ratio = fmt.Sprintf("%.3g of %s", ours/best, r.name)
		}
	}
	judged := ours
	if m.against != nil {
		judged = ours / best
	}
	verdict := fmt.Sprintf("%.3g: met", m.target)
	switch {
	case m.target == noTarget || m.against != nil && ratio == "":
		verdict = ""
	case judged > m.target:
		verdict = fmt.Sprintf("%.3g: MISSED", m.target)
	}
	return strings.Join([]string{m.name + ", " + m.unit, figure(ours), strings.Join(others, ", "), ratio, verdict}, "\t")
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
