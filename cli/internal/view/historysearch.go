package view

import (
	"context"
	"slices"
	"time"

	"github.com/every/every/cli/internal/view/internal/task"
	"github.com/every/every/cli/internal/view/internal/text"
)

// maxBatch is the most entries that are searched in one task.
const maxBatch = 1 << 14

// A verdict says whether an entry matches.
type verdict uint8

const (
	unknown verdict = iota
	yes
	no
)

// A historySearch finds the entries of a store that match, newest first and in
// the background.
type historySearch struct {
	matcher   *text.Matcher
	first     int // the entry that verdicts starts with
	verdicts  []verdict
	searching task.Task[map[int]verdict]
}

func (h *historySearch) verdict(n int) verdict {
	if i := n - h.first; i >= 0 && i < len(h.verdicts) {
		return h.verdicts[i]
	}
	return unknown
}

// update follows the store's range, and starts on entries that have no verdict.
func (h *historySearch) update(tasks *task.Group, s store) {
	oldest, newest := s.Range()
	h.verdicts = h.verdicts[min(oldest-h.first, len(h.verdicts)):]
	h.first = oldest
	h.verdicts = append(h.verdicts, make([]verdict, newest+1-oldest-len(h.verdicts))...)
	h.collect()
	if h.searching.Busy() {
		return
	}
	var batch []int
	for i, v := range slices.Backward(h.verdicts) {
		if len(batch) == maxBatch {
			break
		}
		if v == unknown {
			batch = append(batch, h.first+i)
		}
	}
	if batch == nil {
		return
	}
	h.searching.Start(tasks, func(ctx context.Context) map[int]verdict { return searchEntries(ctx, s, h.matcher, batch) })
	if h.collect() && slices.Contains(h.verdicts, unknown) {
		tasks.Done() // for the next batch
	}
}

func (h *historySearch) collect() bool {
	verdicts, ok := h.searching.Take()
	for n, v := range verdicts {
		if n >= h.first {
			h.verdicts[n-h.first] = v
		}
	}
	return ok
}

func searchEntries(ctx context.Context, s store, matcher *text.Matcher, batch []int) map[int]verdict {
	verdicts := map[int]verdict{}
	for start := time.Now(); len(batch) > 0 && time.Since(start) < batchTime; batch = batch[1:] {
		verdicts[batch[0]] = no
		if e, err := s.load(batch[0]); err == nil && matcher.Any(ctx, e.text) {
			verdicts[batch[0]] = yes
		}
	}
	return verdicts
}

// nextListed returns the first entry from n on, in the given direction, that
// the history keys stop at. The verdict is no if there is none.
func (m *model) nextListed(n, direction int) (int, verdict) {
	for oldest, newest := m.store.Range(); n >= oldest && n <= newest; n += direction {
		if m.matching == nil {
			return n, yes
		}
		if v := m.matching.verdict(n); v != no {
			return n, v
		}
	}
	return 0, no
}

// countListed returns how many entries the history keys stop at: up to the one
// on screen, and in all.
func (m *model) countListed() (position, total int) {
	oldest, newest := m.store.Range()
	shown := oldest - 1
	if m.visit != nil {
		shown = max(m.visit.index, shown)
	}
	if m.matching == nil {
		return shown + 1 - oldest, newest + 1 - oldest
	}
	for i, v := range m.matching.verdicts {
		if v == yes {
			total++
		}
		if m.matching.first+i <= shown {
			position = total
		}
	}
	return position, total
}

// toggleHistorySearch hides the history that does not match the search, or shows it again.
func (m *model) toggleHistorySearch() {
	switch {
	case m.search == nil:
		m.say("search with / first")
	case m.matching != nil:
		m.stopHistorySearch()
	default:
		m.matching = &historySearch{matcher: m.search.matcher}
		m.whenReady(m.showNewestMatch)
	}
}

func (m *model) stopHistorySearch() {
	if m.matching != nil {
		m.matching.searching.Stop()
		m.matching = nil
	}
}

// showNewestMatch goes to the newest entry that matches, unless the one on
// screen does. It reports false if it has to wait.
func (m *model) showNewestMatch() bool {
	if m.matching == nil {
		return true
	}
	oldest, newest := m.store.Range()
	if m.position >= oldest && m.matching.verdict(m.position) != no {
		return m.matching.verdict(m.position) == yes
	}
	n, result := m.nextListed(newest, -1)
	switch {
	case result == no:
		m.say("no output in history matches")
	case result == yes && (n != newest || m.position != live):
		m.goTo(n)
	}
	return result != unknown
}
