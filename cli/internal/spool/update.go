package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/problem"
)

// Markers are empty files in a job's folder, so they need no room for data, and
// an older keeper that rewrites the record cannot drop them.
const (
	// pausedMarker is how a pause is stored.
	pausedMarker = "paused"
	// These two stand in for a record that could not be written.
	cancellingMarker = "cancelling"
	cancelledMarker  = "cancelled"
)

func readMarkers(dir folder.Folder, r *Record) {
	r.Paused = dir.Has(pausedMarker)
	if dir.Has(cancellingMarker) {
		r.Cancelling = true
	}
	if dir.Has(cancelledMarker) {
		r.Cancel()
	}
}

func setMarker(dir folder.Folder, name string, set bool) (err error) {
	if set {
		err = dir.WriteFile(name, nil)
	} else {
		err = dir.Remove(name)
	}
	if err != nil {
		return err
	}
	return dir.Sync(".")
}

func (s *Spool) lockJob(id int) (unlock func(), err error) {
	unlock, err = s.JobFolder(id).Lock()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, NoJob(id)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock job %d: %w", id, err)
	}
	return unlock, nil
}

// Update applies change to a job's record, with all other changes locked out, and
// returns the result. An error from change is returned as it is, and nothing is
// written. change must replace a slice or pointer, not write through it.
//
// The start of a run, the end of the job and all that a user asks for are on disk
// when Update returns. Other changes survive the death of any process, and a power
// cut may undo them.
func (s *Spool) Update(id int, change func(*Record) error) (*Record, error) {
	unlock, err := s.lockJob(id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, stored, err := s.read(id)
	if err != nil {
		return nil, err
	}
	before := *r
	if err := change(r); err != nil {
		return nil, err
	}
	if err := save(s.JobFolder(id), stored, &before, r); err != nil {
		return nil, fmt.Errorf("cannot update job %d in %q: %w", id, s.path, problem.Cause(err))
	}
	if r.Finished() && !before.Finished() {
		_ = s.JobFolder(id).Remove(limitsFile) // only runs need it, and an earlier release made none
	}
	return r, nil
}

func save(dir folder.Folder, stored []byte, before, after *Record) error {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	err := writeRecord(dir, stored, before, after)
	switch {
	case err != nil && after.State == Cancelled && !before.Finished():
		return setMarker(dir, cancelledMarker, true)
	case err != nil && after.Cancelling && !before.Cancelling:
		return setMarker(dir, cancellingMarker, true)
	case err == nil && after.Paused != before.Paused && !after.Finished():
		return setMarker(dir, pausedMarker, after.Paused)
	}
	return err
}

// writeRecord overwrites the first sector if nothing else differs from what is
// stored, and otherwise replaces the file.
func writeRecord(dir folder.Folder, stored []byte, before, after *Record) error {
	data, err := after.encode()
	if err != nil || bytes.Equal(data, stored) {
		return err
	}
	const sector = folder.SectorSize
	if len(data) == len(stored) && bytes.Equal(data[sector:], stored[sector:]) {
		return dir.Overwrite(recordFile, stored[:sector], data[:sector], needsSync(before, after))
	}
	if unchanged, _ := before.encode(); bytes.Equal(data, unchanged) {
		return nil // an earlier release has laid it out in its own way
	}
	return dir.Replace(recordFile, data)
}

// needsSync reports whether undoing a change could repeat a run, or go back on
// what a user has been told.
func needsSync(before, after *Record) bool {
	return after.Progress.Runs > before.Progress.Runs ||
		after.Finished() != before.Finished() ||
		after.Cancelling != before.Cancelling ||
		after.Retired != before.Retired ||
		after.Paused != before.Paused ||
		after.Requested > before.Requested
}
