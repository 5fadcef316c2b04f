package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/every/every/cli/internal/folder"
	"github.com/every/every/cli/internal/problem"
)

// The history file is a ring of rows. A run's number gives its place, so finding
// one takes a single read, and the file has a greatest size.
const (
	historyFile = "history"
	// Capacity is how many rows the ring holds.
	Capacity = 10_240
)

func slot(number int) int { return (number - 1) % Capacity }

// Runs returns the rows that are kept of the runs first to last, oldest first.
// dir is the job's folder. A row is written just before its run is counted, so
// last must be no more than the job's count of runs.
func Runs(dir folder.Folder, first, last int) ([]Run, error) {
	runs, err := readRows(dir, max(first, last-Capacity+1, 1), last)
	if err != nil {
		return nil, fmt.Errorf("cannot read the history in %q: %w", dir.Path("."), problem.Cause(err))
	}
	return runs, nil
}

func readRows(dir folder.Folder, first, last int) ([]Run, error) {
	file, err := dir.Open(historyFile, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()

	const batch = 512
	runs := make([]Run, 0, max(0, last-first+1))
	buf := make([]byte, min(cap(runs), batch)*rowSize)
	for number := first; number <= last; {
		count := min(batch, last-number+1, Capacity-slot(number))
		rows, offset := buf[:count*rowSize], int64(slot(number))*rowSize
		n, err := file.ReadAt(rows, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for at := 0; at+rowSize <= n; at += rowSize {
			var run Run
			row := rows[at : at+rowSize]
			valid := run.decode(row)
			if !valid { // the keeper may have been in the middle of writing it
				_, err := file.ReadAt(row, offset+int64(at))
				valid = err == nil && run.decode(row)
			}
			if valid && run.Number == number+at/rowSize {
				runs = append(runs, run)
			}
		}
		number += count
	}
	return runs, nil
}

func writeRow(history *os.File, run *Run) error {
	_, err := history.WriteAt(run.encode(), int64(slot(run.Number))*rowSize)
	return problem.Cause(err)
}

// CloseLost closes those of the rows that a dead keeper has left open. Runs that had
// not ended are [Lost]. No later run of the job may have started.
func CloseLost(dir folder.Folder, runs []Run) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return run.Closed })
	if len(runs) == 0 {
		return nil
	}
	history, err := dir.Open(historyFile, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer history.Close()
	var end [streams]position
	for stream := range streams {
		end[stream], err = stream.end(dir)
		if err != nil {
			return err
		}
	}
	for _, run := range runs {
		if run.State == Running {
			run.State = Lost
		}
		run.Closed, run.to = true, end
		err = cmp.Or(err, writeRow(history, &run))
	}
	return err
}
