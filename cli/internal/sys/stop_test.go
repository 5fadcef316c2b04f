package sys

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestWhichStopsStand(t *testing.T) {
	// "stop" is our own attempt to stop, and "wait" lets time pass.
	for events, want := range map[string]bool{
		"TSTP":                     true,
		"TSTP CONT":                false,
		"CONT TSTP":                false, // they may have been sent in the other order
		"CONT wait TSTP":           true,
		"TSTP CONT wait TSTP":      true,
		"TSTP stop CONT":           false,
		"TSTP TSTP stop CONT":      false,
		"TSTP stop CONT TSTP":      true,
		"TSTP stop CONT CONT TSTP": false,
	} {
		var tracker stopTracker
		now := time.Now()
		for event := range strings.FieldsSeq(events) {
			switch event {
			case "TSTP":
				tracker.note(syscall.SIGTSTP, now)
			case "CONT":
				tracker.note(syscall.SIGCONT, now)
			case "stop":
				tracker.commit()
			case "wait":
				now = now.Add(time.Second)
			}
		}
		if got := tracker.commit(); got != want {
			t.Errorf("after %s: stop is %t, want %t", events, got, want)
		}
	}
}
