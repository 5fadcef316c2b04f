package spool

import (
	"encoding/json"
	"runtime"

	"github.com/every/every/runner"
)

// Limits are the niceness and soft resource limits of a job's runs.
type Limits struct {
	// System is the GOOS that numbers the resources.
	System string         `json:"system"`
	Nice   int            `json:"nice"`
	Soft   map[int]uint64 `json:"soft"`
}

// OurLimits returns what a child of this process would get.
func OurLimits() Limits {
	limits := Limits{System: runtime.GOOS, Nice: runner.InheritedNice(), Soft: map[int]uint64{}}
	for _, limit := range runner.InheritedLimits() {
		limits.Soft[limit.Resource] = limit.Soft
	}
	return limits
}

// Encode returns the limits as a line of JSON.
func (l Limits) Encode() []byte {
	data, _ := json.Marshal(l) // these types always encode
	return append(data, '\n')
}

// DecodeLimits reports false for anything but the limits of this system.
func DecodeLimits(data []byte) (limits Limits, ok bool) {
	err := json.Unmarshal(data, &limits)
	return limits, err == nil && limits.System == runtime.GOOS
}

// Limits returns those of the job's submitter. An earlier release stored none.
func (s *Spool) Limits(id int) (limits Limits, ok bool) {
	data, _ := s.JobFolder(id).ReadFile(limitsFile)
	return DecodeLimits(data)
}
