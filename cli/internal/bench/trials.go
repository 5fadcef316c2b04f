//go:build linux

package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"time"
)

// A trial is one way of running the tools, and what is measured of it.
type trial struct {
	name     string
	args     map[string][]string // by tool; one with none sits the trial out
	measures []measure
	rounds   func(usual int) int
	prepare  func(*lab) error
	observe  func(*subject) ([]float64, error)
}

const noTarget = -1

func usual(n int) int { return n }

func once(int) int { return 1 }

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// atRate runs the stamp every so many seconds, each tool in its most punctual way.
func atRate(seconds string) map[string][]string {
	return map[string][]string{
		"every":  {seconds, "{stamp}", "{stamps}"},
		"watch":  {"-p", "-n", seconds, "-x", "{stamp}", "{stamps}"},
		"hwatch": {"-b", "--precise", "-n", seconds, "-x", "{stamp}", "{stamps}"},
		"bash":   {"-c", "while :; do {stamp} {stamps}; sleep " + seconds + "; done"},
	}
}

var repeaters = []string{"watch", "hwatch"}

var trials = []trial{
	{
		name: "rate", args: atRate("0.1"), rounds: usual, observe: observeRate,
		measures: []measure{
			{"drift at 100 ms", "µs a run", nil, 5},
			{"median error of the gap", "µs", repeaters, 0.8},
			{"own CPU a run", "µs", repeaters, 1},
			{"peak RSS, streaming", "MB", []string{"hwatch"}, 1.25},
		},
	},
	{
		name: "back to back", rounds: func(n int) int { return 5 * n },
		args: map[string][]string{
			"every": {"0", "{stamp}", "{stamps}"},
			"bash":  {"-c", "while :; do {stamp} {stamps}; done"},
		},
		observe: func(s *subject) ([]float64, error) {
			runs, err := s.await(1000, 500*time.Millisecond)
			if err != nil {
				return nil, err
			}
			return []float64{micros(runs[len(runs)-1]-runs[0]) / float64(len(runs)-1), s.peakMB()}, nil
		},
		measures: []measure{{"time a run, back to back", "µs", []string{"bash"}, 0.8}, {"peak RSS, back to back", "MB", nil, noTarget}},
	},
	{
		name: "start-up", args: atRate("1"), rounds: func(n int) int { return 20 * n },
		observe: func(s *subject) ([]float64, error) {
			runs, err := s.await(1, 30*time.Millisecond)
			if err != nil {
				return nil, err
			}
			return []float64{micros(runs[0]-s.started) / 1000}, nil
		},
		measures: []measure{{"from start to the first run", "ms", []string{"watch"}, 1.25}},
	},
	{
		name: "idle", rounds: once,
		args: func() map[string][]string {
			args := atRate("3600")
			args["every"] = append([]string{"--quiet"}, args["every"]...) // a countdown is not idle
			return args
		}(),
		observe: func(s *subject) ([]float64, error) {
			_, err := s.await(1, 2*time.Second)
			return []float64{s.wakeUps(10 * time.Second)}, err
		},
		measures: []measure{{"wake-ups while idle", "a second", nil, 0}},
	},
	viewTrial(10_000, map[string][]string{
		"every":  {"watch", "-p", "-n", "0.2", "-d", "-c", listing},
		"watch":  {"-p", "-n", "0.2", "-d", "-c", listing},
		"hwatch": {"--precise", "-n", "0.2", "--differences=watch", "-c", listing},
	}),
	viewTrial(100_000, map[string][]string{"every": {"watch", "-p", "-n", "0.2", "-d", "-c", listing}}),
	fileTrial(10_000),
	fileTrial(100_000),
}

func observeRate(s *subject) ([]float64, error) {
	const period = 100 * time.Millisecond
	if _, err := s.await(2, 250*time.Millisecond); err != nil {
		return nil, err
	}
	cpu := s.cpuPerRun(100 * period)
	runs := s.runs()[1:] // the first has the tool's start-up in it
	var errors, slopes []float64
	for i := 1; i < len(runs); i++ {
		errors = append(errors, math.Abs(micros(runs[i]-runs[i-1]-period)))
	}
	half := len(runs) / 2
	for i := range half {
		slopes = append(slopes, micros(runs[i+half]-runs[i])/float64(half)-micros(period))
	}
	return []float64{math.Abs(median(slopes)), median(errors), micros(cpu), s.peakMB()}, nil
}

// listing prints the input in small writes, as most programs would, after a line
// that differs on each run.
const listing = "{stamp} {stamps}; date +%s%N; sed '' {input}"

func viewTrial(lines int, args map[string][]string) trial {
	name := fmt.Sprintf("view of %d lines", lines)
	return trial{
		name: name, args: args, rounds: once,
		prepare: func(l *lab) error {
			return writeInput(l, lines-1, func(i int) string {
				return fmt.Sprintf("\x1b[3%dm%-55s\x1b[0m", 1+i%6, fmt.Sprintf("service-%06d   Running   %d restarts   node-%d", i, i%7, i%40))
			})
		},
		observe: func(s *subject) ([]float64, error) {
			_, err := s.await(1, 100*time.Millisecond)
			return []float64{micros(s.cpuPerRun(20*time.Second)) / 1000, s.peakMB()}, err
		},
		measures: []measure{
			{name + ": own CPU a run", "ms", []string{"hwatch"}, 1.0 / 30},
			{name + ": peak RSS", "MB", []string{"hwatch"}, 1.0 / 10},
		},
	}
}

// fileTrial loads jobs that are not due for months, and then one that is due at once.
func fileTrial(jobs int) trial {
	name := fmt.Sprintf("file of %d jobs", jobs)
	return trial{
		name: name, args: map[string][]string{"every": {"--file", "{input}"}}, rounds: once,
		prepare: func(l *lab) error {
			month := 1 + (int(time.Now().Month())+5)%12
			return writeInput(l, jobs, func(i int) string {
				if i == jobs-1 {
					return "@reboot " + l.file("stamp") + " " + l.file("stamps")
				}
				return fmt.Sprintf("%d %d %d %d * report --customer %d", i%60, i%24, 1+i%28, month, i)
			})
		},
		observe: func(s *subject) ([]float64, error) {
			runs, err := s.await(1, 3*time.Second)
			if err != nil {
				return nil, err
			}
			return []float64{(runs[0] - s.started).Seconds(), s.peakMB(), s.wakeUps(10 * time.Second)}, nil
		},
		measures: []measure{
			{name + ": load", "s", nil, 2}, {name + ": peak RSS", "MB", nil, 200}, {name + ": wake-ups", "a second", nil, 0},
		},
	}
}

func writeInput(l *lab, lines int, line func(int) string) error {
	var text strings.Builder
	for i := range lines {
		text.WriteString(line(i) + "\n")
	}
	return os.WriteFile(l.file("input"), []byte(text.String()), 0o600)
}
