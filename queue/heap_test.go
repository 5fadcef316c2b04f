package queue

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func (h heap) verify(t *testing.T) {
	t.Helper()
	for i, e := range h {
		if int(e.task.index) != i {
			t.Fatalf("the task at %d has index %d", i, e.task.index)
		}
		if i > 0 && e.before(h[(i-1)/arity]) {
			t.Fatalf("the task at %d comes before its parent", i)
		}
	}
	if slices.ContainsFunc(h[len(h):cap(h)], func(e entry) bool { return e.task != nil }) {
		t.Fatal("a vacant slot holds a task")
	}
}

func TestHeapAgreesWithSortedList(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var h heap
		var model []entry
		for seq := uint64(0); seq < 800 || len(model) > 0; seq++ {
			if seq < 800 && (len(model) == 0 || rng.IntN(3) > 0) {
				e := entry{time.Duration(rng.IntN(50) - 10), &Task{seq: seq}}
				h.push(e.when, e.task)
				model = append(model, e)
				slices.SortStableFunc(model, func(a, b entry) int { return cmp.Compare(a.when, b.when) })
			} else {
				i := rng.IntN(2) * rng.IntN(len(model)) // the first, half the time
				h.remove(int(model[i].task.index))
				model = slices.Delete(model, i, i+1)
			}
			h.verify(t)
			if len(h) != len(model) || len(h) > 0 && h[0] != model[0] {
				t.Fatalf("seed %d, step %d: the heap and the list disagree", seed, seq)
			}
		}
	}
}

func TestHeapGivesMemoryBack(t *testing.T) {
	var h heap
	for i := range 50 * minShrink {
		h.push(time.Duration(i), new(Task))
	}
	for len(h) > 10 {
		h.remove(0)
	}
	h.verify(t)
	if cap(h) > minShrink {
		t.Errorf("10 tasks hold %d slots", cap(h))
	}
}
