// Package client is what commands do to detached jobs: it reads and changes their
// records, sees that a keeper acts on them, and follows what comes of it. Each
// operation is safe beside any other, and beside the death of any process.
package client

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/every/every/cli/internal/job"
	"github.com/every/every/cli/internal/keeper/internal/ipc"
	"github.com/every/every/cli/internal/problem"
	"github.com/every/every/cli/internal/spool"
	"github.com/every/every/runner"
)

// A Client is an open state folder. Its methods are safe for concurrent use.
type Client struct {
	// Warn is given trouble that is no error. The default ignores it.
	Warn func(error)

	spool *spool.Spool

	mu   sync.Mutex      // guards gone, and the garbage collector's setting
	gone <-chan struct{} // see keeperGone
}

// Open opens the state folder at path, and changes nothing in it. If there is
// none, the error is an [fs.ErrNotExist].
func Open(path string) (*Client, error) { return newClient(spool.Open(path)) }

// Create is [Open], but makes the folder if there is none.
func Create(path string) (*Client, error) { return newClient(spool.Create(path)) }

func newClient(s *spool.Spool, err error) (*Client, error) {
	if err != nil {
		return nil, err
	}
	return &Client{Warn: func(error) {}, spool: s}, nil
}

// Close frees the client's descriptor.
func (c *Client) Close() { c.spool.Close() }

// HasKeeper reports whether a keeper is running.
func (c *Client) HasKeeper() bool {
	_, ok := ipc.Find(c.spool.Folder())
	return ok
}

// ExpectsKeeper reports whether a keeper is running, or is about to take over from
// one that has left.
func (c *Client) ExpectsKeeper() bool { return ipc.HasSuccessor(c.spool.Folder()) || c.HasKeeper() }

// Status returns a job's record as it truly stands: nothing is running if there is
// no keeper, and a job that waits in a pause is [spool.Paused]. It changes nothing.
func (c *Client) Status(id int) (*spool.Record, error) {
	r, err := c.spool.Read(id)
	if err != nil {
		return nil, err
	}
	return c.present(r)
}

func (c *Client) present(r *spool.Record) (_ *spool.Record, err error) {
	if r.State == spool.Running && !c.HasKeeper() {
		// The keeper may have finished the job and left, since it was read.
		r, err = c.spool.Read(r.ID)
		if err != nil {
			return nil, err
		}
		rows, _ := c.spool.LatestRuns(r) // a damaged history must not hide the job
		if !c.HasKeeper() {
			r.Recover(rows)
		}
	}
	if r.Paused || r.Retired || r.Cancelling {
		r.Due = time.Time{}
	}
	if r.Paused && r.State == spool.Pending {
		r.State = spool.Paused
	}
	return r, nil
}

// List returns the [Client.Status] of every job, lowest id first. It warns of
// those that cannot be read.
func (c *Client) List() ([]*spool.Record, error) {
	stored, err := c.readAll()
	records := stored[:0]
	for _, r := range stored {
		r, err := c.present(r)
		if err == nil {
			records = append(records, r)
		} else if !errors.Is(err, spool.ErrNoJob) {
			c.Warn(err)
		}
	}
	return records, err
}

func (c *Client) readAll() ([]*spool.Record, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Nearly all that is allocated stays in use, so collecting would only take time.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	records, unreadable, err := c.spool.ReadAll()
	for _, err := range unreadable {
		c.Warn(err)
	}
	return records, err
}

// Find returns the job that each word means, or an error, in the order of the
// words. A word that is not an id is a name. That means the job of that name which
// has not finished, or else the newest. One that is being cancelled gives way to one
// that is not.
func (c *Client) Find(words ...string) ([]*spool.Record, []error) {
	records := make([]*spool.Record, len(words))
	failures := make([]error, len(words))
	list := sync.OnceValues(c.List)
	for i, word := range words {
		found, err := c.matches(word, list)
		if err == nil {
			records[i], err = choose(word, found)
		}
		failures[i] = err
	}
	return records, failures
}

// FindAll returns every job that any word matches, lowest id first, and an error
// for each word that matches none.
func (c *Client) FindAll(words ...string) (records []*spool.Record, failures []error) {
	list := sync.OnceValues(c.List)
	for _, word := range words {
		found, err := c.matches(word, list)
		records = append(records, found...)
		if err != nil {
			failures = append(failures, err)
		}
	}
	slices.SortFunc(records, func(a, b *spool.Record) int { return a.ID - b.ID })
	return slices.CompactFunc(records, func(a, b *spool.Record) bool { return a.ID == b.ID }), failures
}

// matches returns at least one job, or an error.
func (c *Client) matches(word string, list func() ([]*spool.Record, error)) (found []*spool.Record, err error) {
	if id, ok := parseID(word); ok {
		r, err := c.Status(id)
		if err != nil {
			return nil, err
		}
		return []*spool.Record{r}, nil
	}
	if isNumber(word) {
		return nil, NoMatch(word)
	}
	all, err := list()
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		if string(r.Name) == word {
			found = append(found, r)
		}
	}
	if len(found) == 0 {
		return nil, NoMatch(word)
	}
	return found, nil
}

// isNumber allows a plus sign, and blanks round it all, as a captured id may have.
func isNumber(word string) bool {
	digits := strings.TrimPrefix(strings.TrimSpace(word), "+")
	return strings.Trim(digits, "0123456789") == ""
}

func parseID(word string) (id int, ok bool) {
	id, err := strconv.Atoi(strings.TrimSpace(word))
	return id, err == nil && id > 0
}

// NoMatch returns the error for a word that matches no job.
func NoMatch(word string) error {
	if id, ok := parseID(word); ok {
		return spool.NoJob(id)
	}
	if isNumber(word) {
		return problem.WithHint(fmt.Errorf("invalid job id %q", word), "give an id or a name; every list shows the jobs")
	}
	return problem.WithHint(fmt.Errorf("%w named %q", spool.ErrNoJob, word), "every list shows the jobs")
}

func choose(name string, found []*spool.Record) (*spool.Record, error) {
	// A name must mean the new job as soon as --replace has returned.
	goesOn := func(r *spool.Record) bool { return !r.Finished() && !r.Cancelling }
	if slices.ContainsFunc(found, goesOn) {
		found = slices.DeleteFunc(found, func(r *spool.Record) bool { return !goesOn(r) })
	}
	chosen := found[len(found)-1]
	var unfinished []string
	for _, r := range found {
		if !r.Finished() {
			chosen = r
			unfinished = append(unfinished, fmt.Sprintf("%d (%s)", r.ID, origin(r)))
		}
	}
	if len(unfinished) > 1 {
		return nil, problem.WithHint(fmt.Errorf("%d jobs are named %q: %s", len(unfinished), name, strings.Join(unfinished, ", ")),
			"give the id of one")
	}
	return chosen, nil
}

// origin tells a job from others of its name.
func origin(r *spool.Record) string {
	const longest = 40
	switch {
	case r.Source != nil:
		return fmt.Sprintf("%s:%d", r.Source.File, r.Source.Line)
	case r.Script:
		return "a script"
	}
	var words []string
	for _, word := range r.Words {
		words = append(words, string(word))
	}
	return runewidth.Truncate(strings.Join(words, " "), longest, "...")
}

// Definition returns the job that r stores. Its Settings lack the options that the
// record holds the result of: --after, --at, --for, --until, --tz and --name.
func (c *Client) Definition(r *spool.Record) (*job.Definition, error) { return c.spool.Definition(r) }

// Job returns a runner's job that carries on from r, for a preview of its times.
func (c *Client) Job(r *spool.Record) (*runner.Job, error) {
	d, err := c.spool.Definition(r)
	if err != nil {
		return nil, err
	}
	return r.Job(d), nil
}

// Command returns the job's command as it was given. A script is one word.
func (c *Client) Command(r *spool.Record) ([]string, error) { return c.spool.Command(r) }

// Environ returns the job's environment, which is never nil.
func (c *Client) Environ(r *spool.Record) ([]string, error) { return c.spool.Environ(r) }

// Remove deletes jobs that have finished, with their logs. Their ids stay used.
func (c *Client) Remove(ids []int) error { return c.spool.Remove(ids) }

// Fate completes a sentence that begins with a finished job.
func Fate(r *spool.Record) string {
	switch r.State {
	case spool.Done:
		return "is done"
	case spool.Failed:
		return "failed"
	}
	return "was " + string(r.State)
}
