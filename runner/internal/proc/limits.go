package proc

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// A Limit is a soft resource limit, as in setrlimit(2).
type Limit struct {
	Resource int
	Soft     uint64
}

// minNice and maxNice bound the niceness that every system has.
const minNice, maxNice = -20, 19

// InheritedLimits returns the soft limits that a child of this process gets if
// it is given none. They are ours, but for the limit on open files, which the Go
// runtime raises for this process alone.
func InheritedLimits() []Limit {
	var limits []Limit
	for resource := 0; ; resource++ {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil {
			return limits // resources are numbered from 0, with no gaps
		}
		limits = append(limits, Limit{resource, inheritedLimit(resource)})
	}
}

// Nice returns our niceness, which a child inherits.
func Nice() int {
	priority, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if runtime.GOOS == "linux" {
		return 20 - priority // see getpriority(2) on the system call's own range
	}
	return int(int32(priority))
}

// An rlimit is a unix.Rlimit with the same types on every system.
type rlimit struct{ soft, hard uint64 }

// getLimit returns zeros for a resource that the system does not have.
func getLimit(resource int) rlimit {
	var limit unix.Rlimit
	_ = unix.Getrlimit(resource, &limit)
	return rlimit{uint64(limit.Cur), uint64(limit.Max)} //nolint:unconvert // they are signed on FreeBSD
}

func maxOpenFiles() uint64 { return getLimit(unix.RLIMIT_NOFILE).soft }

func inheritedLimit(resource int) uint64 {
	if resource == unix.RLIMIT_NOFILE {
		return inheritedOpenFiles()
	}
	return getLimit(resource).soft
}

// changedLimits returns those of wanted that a child would not inherit, each
// lowered to our hard limit if it is above that.
func changedLimits(wanted []Limit) []Limit {
	var changed []Limit
	for _, limit := range wanted {
		limit.Soft = min(limit.Soft, getLimit(limit.Resource).hard)
		if limit.Soft != inheritedLimit(limit.Resource) {
			changed = append(changed, limit)
		}
	}
	return changed
}
