// Package sys is what the command line needs of the operating system beyond the
// standard library: mostly, control over its own signals.
package sys

import (
	"os"
	"os/signal"
	"syscall"
)

// NotifyEnding relays the signals that ask us to end. Those that were ignored on
// entry, as under nohup, stay so.
func NotifyEnding(c chan<- os.Signal) {
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}
