package view

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/view/internal/text"
)

const maxSamples = 3600

// A series is the number that each of the last runs printed.
type series struct {
	samples []sample
	number  *regexp.Regexp // compiled at first use
	tallest int            // the most lines that a run has printed
}

type sample struct {
	at    time.Time
	value float64 // NaN if the run printed no number
}

// numberPattern finds a number in its first group. A minus counts as a sign
// only at the start of a word, and commas only between groups of three digits.
const numberPattern = `((?:\B-)?(?:[1-9]\d{0,2}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:\.\d+)?|\B\.\d+)(?:[eE][-+]?\d+\b)?)`

// add records the first number in t, or if pattern is not nil the first in its
// first match: in the first group, if it has one.
func (s *series) add(t *text.Text, pattern *regexp.Regexp, at time.Time) {
	if s.number == nil {
		s.number = regexp.MustCompile(numberPattern)
	}
	if pattern == nil {
		pattern = s.number
	}
	value := math.NaN()
	if line, ok := t.Find(pattern, 0, 1); ok {
		groups := pattern.FindStringSubmatch(cells.Plain(t.Line(line)))
		digits := s.number.FindString(groups[min(1, len(groups)-1)])
		if v, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64); err == nil {
			value = v
		}
	}
	s.samples = append(s.samples[max(len(s.samples)+1-maxSamples, 0):], sample{at, value})
	s.tallest = max(s.tallest, t.Len())
}

// bounds returns the least and greatest values, if there are any.
func (s *series) bounds() (low, high float64, ok bool) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, sample := range s.samples {
		if !math.IsNaN(sample.value) {
			low, high = min(low, sample.value), max(high, sample.value)
		}
	}
	return low, high, low <= high
}
