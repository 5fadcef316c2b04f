// Package journal stores what each run of a detached job did, and what it
// printed. Nothing here is synced: it survives the death of any process, and a
// power cut may take the newest part.
//
// docs/detached.md describes the files, which later releases must go on reading.
package journal

import (
	"encoding/binary"
	"hash/crc32"
	"time"
)

// A Run is one row of a job's history.
type Run struct {
	Number             int
	State              State
	Scheduled, Started time.Time
	// Duration, Exit and TimedOut are set if [Run.HasExit] says so.
	Duration time.Duration
	Exit     int
	TimedOut bool
	// Closed says that the run's hooks are over too, and its output is complete.
	Closed bool

	// Group is the process group of the command, or of its latest hook, and
	// GroupStarted is when that began.
	Group        int
	GroupStarted time.Time

	// from and to bound the run's output in each stream. to is set once it is Closed.
	from, to [streams]position
}

// A State is what became of a run.
type State uint8

// The states. Their numbers are stored.
const (
	Running State = iota
	Done
	Failed
	// Stopped is a run that a cancel, a signal, a deadline or a goal cut short.
	Stopped
	// Lost is a run whose keeper died.
	Lost
)

func (s State) String() string { return [...]string{"running", "done", "failed", "stopped", "lost"}[s] }

// Failed reports whether the run failed, or was lost.
func (r *Run) Failed() bool { return r.State == Failed || r.State == Lost }

// HasExit reports whether the run was seen to end.
func (r *Run) HasExit() bool { return r.State != Running && r.State != Lost }

// A row is a [Run] in the history file. All numbers are little-endian:
//
//	  0  number, scheduled, started, duration, group started: 8 bytes each
//	 40  group, 4 bytes; exit, state, timed out, closed: 1 byte each
//	 48  from and to in the output, then in the notes: part and offset, 8 bytes each
//	112  zeros
//	124  the CRC-32 of all before it
const (
	rowSize     = 128
	rowChecksum = rowSize - 4
)

var order = binary.LittleEndian

func (r *Run) encode() []byte {
	row := make([]byte, 0, rowSize)
	for _, n := range []int64{int64(r.Number), nanos(r.Scheduled), nanos(r.Started), int64(r.Duration), nanos(r.GroupStarted)} {
		row = order.AppendUint64(row, uint64(n))
	}
	row = order.AppendUint32(row, uint32(r.Group))
	row = append(row, byte(r.Exit), byte(r.State), flag(r.TimedOut), flag(r.Closed))
	for stream := range streams {
		for _, p := range []position{r.from[stream], r.to[stream]} {
			row = order.AppendUint64(row, uint64(p.part))
			row = order.AppendUint64(row, uint64(p.offset))
		}
	}
	row = row[:rowChecksum]
	return order.AppendUint32(row, crc32.ChecksumIEEE(row))
}

// decode reports false for a row that is torn, or was never written.
func (r *Run) decode(row []byte) bool {
	if crc32.ChecksumIEEE(row[:rowChecksum]) != order.Uint32(row[rowChecksum:]) {
		return false
	}
	number := func(at int) int64 { return int64(order.Uint64(row[at:])) }
	place := func(at int) position { return position{int(number(at)), number(at + 8)} }
	*r = Run{
		Number: int(number(0)), Scheduled: instant(number(8)), Started: instant(number(16)),
		Duration: time.Duration(number(24)), GroupStarted: instant(number(32)), Group: int(order.Uint32(row[40:])),
		Exit: int(row[44]), State: State(row[45]), TimedOut: row[46] != 0, Closed: row[47] != 0,
		from: [streams]position{place(48), place(80)},
		to:   [streams]position{place(64), place(96)},
	}
	return r.State <= Lost
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

func instant(nanos int64) time.Time {
	if nanos == 0 {
		return time.Time{}
	}
	return time.Unix(0, nanos).UTC()
}
