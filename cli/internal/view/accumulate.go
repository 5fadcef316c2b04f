package view

import (
	"cmp"
	"context"

	"github.com/every/every/cli/internal/view/internal/diff"
)

// accumulate adds the latest run's changes to those kept in DiffPermanent. When
// it falls behind, one comparison spans several runs.
func (m *model) accumulate() {
	if m.opts.Diff != DiffPermanent || m.latest == nil {
		return
	}
	if m.accumulated == nil {
		m.accumulated = diff.Baseline(cmp.Or(m.previous, m.latest), m.opts.Ignore)
	}
	m.takeAccumulated()
	if earlier, latest := m.accumulated, m.latest; !m.accumulating.Busy() && earlier.Text() != latest {
		m.accumulating.Start(m.tasks, func(ctx context.Context) *diff.Changes { return earlier.Accumulate(ctx, latest) })
		m.takeAccumulated()
	}
}

func (m *model) takeAccumulated() {
	if changes, ok := m.accumulating.Take(); ok {
		m.accumulated = changes
	}
}

// accumulateArchive is accumulate for the archived run on screen. It covers as
// many runs of that job as a plot does.
func (m *model) accumulateArchive() {
	if m.opts.Diff != DiffPermanent || m.archive == nil || m.visit == nil {
		return
	}
	if m.accumulatedFor != m.visit {
		m.accumulatedFor, m.accumulated = m.visit, nil
		archive, last, ignore := m.archive, m.visit, m.opts.Ignore
		m.accumulating.Start(m.tasks, func(ctx context.Context) *diff.Changes { return changesUpTo(ctx, archive, last, ignore) })
	}
	m.takeAccumulated()
}

func changesUpTo(ctx context.Context, archive *archiveStore, last *visit, ignore diff.Ignore) *diff.Changes {
	var changes *diff.Changes
	for _, n := range archive.lastOfJob(archive.Summary(last.index).Job, 0, last.index) {
		if ctx.Err() != nil {
			break
		}
		e, err := archive.load(n)
		switch {
		case err != nil: // the next comparison spans this run
		case changes == nil:
			changes = diff.Baseline(e.text, ignore)
		default:
			changes = changes.Accumulate(ctx, e.text)
		}
	}
	if changes == nil {
		return nil
	}
	return changes.Accumulate(ctx, last.text)
}
