package sys

import (
	"syscall"

	"github.com/every/every/cli/internal/sys/internal/sigaction"
)

// Ignored is signal.Ignored for the job-control signals, of which Go keeps no record.
func Ignored(sig syscall.Signal) bool { return sigaction.Swap(sig, nil)[0] == sigaction.IgnoreHandler }
