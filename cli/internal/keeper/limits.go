package keeper

import (
	"cmp"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// The range of niceness.
const (
	minNice = -20
	maxNice = 19
)

// setLimits gives a command the limits and niceness of the job's submitter, or the
// keeper's if none are stored. As with at(1), each queue after a is nicer.
func (k *keeper) setLimits(command *runner.Command, r *spool.Record) {
	limits, ok := k.spool.Limits(r.ID)
	if !ok {
		limits = k.limits
	}
	nice := limits.Nice
	if queue := strings.ToLower(cmp.Or(r.Queue, "a"))[0]; queue > 'a' {
		nice = min(nice+2*int(queue-'a'), maxNice)
	}
	command.Nice = &nice
	command.Limits = make([]runner.Limit, 0, len(limits.Soft))
	for resource, soft := range limits.Soft {
		command.Limits = append(command.Limits, runner.Limit{Resource: resource, Soft: soft})
	}
}

// raiseOwnLimits keeps the soft limits of whoever started the keeper from stopping
// the jobs of everyone else.
func raiseOwnLimits() {
	for _, resource := range []int{unix.RLIMIT_CPU, unix.RLIMIT_FSIZE, unix.RLIMIT_DATA, unix.RLIMIT_NPROC} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur != limit.Max {
			limit.Cur = limit.Max
			_ = unix.Setrlimit(resource, &limit) // or else it stays as it was
		}
	}
}

// grantableLimits returns the highest limits and the lowest niceness that a job
// can be given. No run may be in progress.
func grantableLimits() spool.Limits {
	ceiling := spool.OurLimits()
	for resource := range ceiling.Soft {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			ceiling.Soft[resource] = uint64(limit.Max) //nolint:unconvert // it is signed on FreeBSD
		}
	}
	ceiling.Nice = lowestNice(ceiling.Nice)
	return ceiling
}

// lowestNice finds out by trying, since each system has its own rules.
func lowestNice(ours int) int {
	runtime.LockOSThread() // on Linux each thread has a niceness
	defer runtime.UnlockOSThread()
	for nice := minNice; nice < ours; nice++ {
		if unix.Setpriority(unix.PRIO_PROCESS, 0, nice) == nil {
			_ = unix.Setpriority(unix.PRIO_PROCESS, 0, ours) // being nicer is always allowed
			return nice
		}
	}
	return ours
}

// maxRuns keeps jobs that are due together within our descriptors.
func maxRuns() int {
	const descriptorsEach, most = 12, 4096
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return most
	}
	return int(max(1, min(limit.Cur/descriptorsEach, most)))
}
