package sys

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestWhichStopsStand(t *testing.T) {
	for events, want := range map[string]bool{
		"TSTP":                true,
		"TSTP CONT":           false,
		"TSTP TSTP CONT":      false,
		"TSTP CONT TSTP":      true,
		"CONT TSTP":           false, // they may have been sent in the other order
		"CONT TSTP TSTP":      true,
		"CONT wait TSTP":      true,
		"TSTP CONT CONT TSTP": false,
	} {
		var tracker stopTracker
		now := time.Now()
		for event := range strings.FieldsSeq(events) {
			switch event {
			case "TSTP":
				tracker.note(syscall.SIGTSTP, now)
			case "CONT":
				tracker.note(syscall.SIGCONT, now)
			case "wait":
				now = now.Add(time.Second)
			}
		}
		if got := tracker.stands(); got != want {
			t.Errorf("after %s: stop is %t, want %t", events, got, want)
		}
	}
}
