// Package view is the full-screen view of a job's runs.
package view

import (
	"errors"
	"io"
	"time"
)

// A View owns the terminal on stdout until it is closed.
type View struct{}

// Open takes over the terminal on stdout.
func Open(Options, Controls) (*View, error) {
	return nil, errors.New("the full-screen view is not built yet")
}

// Size returns the terminal's size.
func (v *View) Size() (cols, rows int) { return 80, 24 }

// Waiting says when the next run is due.
func (v *View) Waiting(time.Time) {}

// Begin announces a run, and returns the writer for its output.
func (v *View) Begin(int, time.Time) io.Writer { return io.Discard }

// End announces the end of the run.
func (v *View) End(Result) {}

// Notice shows a message in the footer.
func (v *View) Notice(string) {}

// Hold shows a message until the next key.
func (v *View) Hold(string) <-chan struct{} { return nil }

// Suspend gives the terminal back.
func (v *View) Suspend() {}

// Resume takes the terminal again.
func (v *View) Resume() {}

// Close restores the terminal.
func (v *View) Close() {}
