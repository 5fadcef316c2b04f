package view

import (
	"fmt"
	"strconv"
	"time"

	"github.com/every/every/cli/internal/view/internal/cells"
	"github.com/every/every/cli/internal/when"
)

// drawMessage puts in row whatever needs the reader's attention, if anything does.
func (m *model) drawMessage(row []cells.Cell, now time.Time) bool {
	var text []cells.Cell
	switch {
	case m.release != nil:
		text = cells.Label(" "+m.held+" ", m.look.alarm)
	case m.prompt != nil:
		text = append(cells.Label("/"+*m.prompt, m.look.plain), cells.Cell{Text: " ", Style: m.look.badge})
		cells.Clear(row)
		cells.Copy(row, text, max(len(text)-len(row), 0))
		return true
	case now.Before(m.notice.until):
		text = cells.Label(m.notice.text, m.look.warn)
	case now.Before(m.flash.until):
		text = cells.Label(m.flash.text, m.look.strong)
	default:
		return false
	}
	cells.Clear(row)
	copy(row, m.look.shorten(text, len(row)))
	return true
}

// drawFooter describes the screen, which shows the lines from up to to.
func (m *model) drawFooter(row []cells.Cell, from, to int) {
	if m.help != nil {
		copy(row, m.look.join([]item{phrase(0, m.look.faint, "Esc closes help"), phrase(1, m.look.faint, "j k scroll")}, len(row)))
		return
	}
	position := []item{phrase(0, m.look.faint, m.position(from, to))}
	left := m.look.join(m.modes(from, to), max(len(row)-len(position[0].cells)-2, len(row)/2))
	if m.hasKeys {
		position = append(position, phrase(1, m.look.faint, "? help"))
	}
	copy(row, left)
	alignRight(row, m.look.join(position, len(row)-len(left)-min(len(left), 2)))
}

func (m *model) position(from, to int) string {
	total := m.shown.Len()
	switch {
	case total == 0 && m.last == nil:
		return "no output yet"
	case total == 0:
		return "no output"
	case to-from == total:
		return count(total, "line")
	}
	return fmt.Sprintf("%d-%d of %d", from+1, to, total)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func (m *model) modes(from, to int) (items []item) {
	if m.past != nil {
		n, total := m.standing()
		items = append(items, phrase(0, m.look.badge, fmt.Sprintf(" history %d/%d ", n, total)), phrase(7, m.look.faint, "Esc for live"))
	} else if m.filter {
		_, total := m.standing()
		items = append(items, phrase(3, m.look.accent, fmt.Sprintf("%d in history", total)))
	}
	if m.shown.Cut {
		items = append(items, phrase(1, m.look.warn, "cut to the last "+when.FormatSize(m.opts.MaxOutput)))
	}
	if m.filter {
		items = append(items, phrase(4, m.look.accent, "only /"+m.sought))
	} else if m.search != nil {
		items = append(items, phrase(4, m.look.accent, "/"+m.sought))
	}
	if m.opts.Diff != DiffOff {
		items = append(items, phrase(6, m.look.faint, "diff "+m.opts.Diff.name()))
	}
	if m.pager.left > 0 && m.opts.NoWrap {
		items = append(items, phrase(5, m.look.faint, fmt.Sprintf("column %d", m.pager.left+1)))
	}
	if m.changes != nil {
		items = append(items, m.unseenChanges(from, to)...)
	}
	return items
}

func (m *model) unseenChanges(from, to int) (items []item) {
	const roomy = 60 // columns
	for _, side := range []struct {
		arrow, where string
		n            int
	}{{m.look.up, "above", m.changes.Count(0, from)}, {m.look.down, "below", m.changes.Count(to, m.shown.Len())}} {
		amount := count(side.n, "change")
		if m.cols < roomy {
			amount = strconv.Itoa(side.n)
		}
		if side.n > 0 {
			items = append(items, phrase(2, m.look.warn, side.arrow+" "+amount+" "+side.where))
		}
	}
	if n := m.changes.Removed; n > 0 && (m.past != nil || !m.partial()) {
		items = append(items, phrase(3, m.look.warn, count(n, "line")+" removed"))
	}
	return items
}

func (d DiffMode) name() string { return [...]string{"off", "word", "line", "permanent"}[d] }
