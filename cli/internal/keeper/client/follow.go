package client

import (
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/spool"
)

// Await returns a job's record once it has finished, and keeps a keeper going
// until then. It returns nil if stop is closed.
func (c *Client) Await(id int, stop <-chan struct{}) (*spool.Record, error) {
	return c.Follow(id, stop, func(*spool.Record) (bool, error) { return false, nil })
}

// Follow is [Client.Await], but calls changed at first, whenever the job's record,
// history or log may have changed, and at the end. It returns early if that says so.
func (c *Client) Follow(id int, stop <-chan struct{}, changed func(*spool.Record) (done bool, err error)) (*spool.Record, error) {
	check := func() (r *spool.Record, done bool, err error) {
		r, err = c.Status(id)
		if err == nil {
			done, err = changed(r)
		}
		return r, err != nil || done || r.Finished(), err
	}
	if r, done, err := check(); done {
		return r, err
	}

	var woken <-chan []byte
	var tick <-chan time.Time
	if fifo, err := ipc.NewWakeFIFO(c.spool.JobFolder(id)); err == nil {
		defer fifo.Close()
		woken = fifo.Woken
	} else { // as on a full disk
		tick = time.Tick(pollInterval)
	}

	var gone <-chan struct{}
	for {
		if r, done, err := check(); done {
			return r, err
		}
		if gone == nil {
			if _, err := c.ensureKeeper(id); err != nil {
				return nil, err
			}
			gone = c.keeperGone()
		}
		select {
		case <-woken:
		case <-tick:
		case <-stop:
			return nil, nil
		case <-gone:
			gone = nil
			time.Sleep(pollInterval) // a keeper that keeps dying must not make us spin
		}
	}
}

// Runs returns the job's history from the run of that number on, oldest first. r is
// its [Client.Status]. Runs that an earlier release made have no row.
func (c *Client) Runs(r *spool.Record, from int) ([]journal.Run, error) {
	return c.runs(r, from, r.Progress.Runs)
}

func (c *Client) runs(r *spool.Record, first, last int) ([]journal.Run, error) {
	runs, err := journal.Runs(c.spool.JobFolder(r.ID), max(first, oldestKept(r)), min(last, r.Progress.Runs))
	for i := range runs {
		if runs[i].State == journal.Running && r.State != spool.Running {
			runs[i].State = journal.Lost
		}
	}
	return runs, err
}

func oldestKept(r *spool.Record) int { return r.Progress.Runs - journal.Capacity + 1 }

// RunOutput returns a reader of what single runs of a job wrote. It must be closed.
func (c *Client) RunOutput(id int, stream journal.Stream) *journal.RunReader {
	return journal.NewRunReader(c.spool.JobFolder(id), stream)
}
