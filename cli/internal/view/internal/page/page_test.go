package page

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/view/internal/text"
)

func containing(part string) *text.Matcher {
	return text.NewMatcher(func(line string) bool { return strings.Contains(line, part) })
}

func compare(before, after string, spec Spec) Spec {
	spec.Before = text.Of(strings.ReplaceAll(before, ",", "\n"))
	spec.Text = text.Of(strings.ReplaceAll(after, ",", "\n"))
	spec.After = spec.Text
	return spec
}

// signed returns the lines with a sign for their kind, between commas.
func signed(p *Page) string {
	var lines []string
	for n := range p.Len() {
		line := p.Line(n)
		lines = append(lines, []string{Same: "", Added: "+", Changed: "~", Removed: "-", Replaced: "-"}[line.Kind]+line.Raw())
	}
	return strings.Join(lines, ",")
}

func TestBuild(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		spec                Spec
		want                string
	}{
		{"changes only", "a,b,c 1", "a,c 2,d", Spec{}, "a,~c 2,+d"},
		{"a line that went", "a,b,c", "a,c", Spec{Unified: true}, "a,-b,c"},
		{"each old line above its new", "a 1,b 1", "a 2,b 2", Spec{Unified: true}, "-a 1,~a 2,-b 1,~b 2"},
		{"all went", "a,b", "", Spec{Unified: true, Header: 1}, "-a,-b"},
		{"the rest may yet come", "a,b,c,d", "a,c", Spec{Unified: true, Partial: true}, "a,-b,c"},
		{"the header passes the filter", "T,a,b", "T,a,b", Spec{Header: 1, Filter: containing("b")}, "T,b"},
		{"a line that went is filtered", "T,ax,bx,c", "T,c", Spec{Unified: true, Header: 1, Filter: containing("b")}, "T,-bx"},
		{"a line that no longer matches", "a down", "a up", Spec{Unified: true, Filter: containing("down")}, "-a down"},
		{"a changed header stands alone", "T 1,a 1", "T 2,a 2", Spec{Unified: true, Header: 1}, "~T 2,-a 1,~a 2"},
		{"what went from the header is below it", "x,T,U,a", "T,U,a", Spec{Unified: true, Header: 2}, "T,U,-x,a"},
		{"a header longer than the output", "a,b", "a", Spec{Unified: true, Header: 5}, "a,-b"},
	} {
		if got := signed(Build(t.Context(), compare(c.before, c.after, c.spec), nil)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLateLinesAreNotChanges(t *testing.T) {
	spec := compare("a,b,", "a,", Spec{Unified: true})
	spec.Text = text.Of("a\nlate\n")
	if got := signed(Build(t.Context(), spec, nil)); got != "a,-b,late" {
		t.Errorf("got %s", got)
	}
}

func TestCountAndFind(t *testing.T) {
	p := Build(t.Context(), compare("a,b,z,c", "a,x,y,b,c", Spec{Unified: true}), nil)
	if p.CountChanges(0, 6) != 3 || p.CountChanges(2, 4) != 1 || p.CountChanges(2, 2) != 0 {
		t.Errorf("wrong counts for %s", signed(p))
	}
	m := text.NewMatcher(func(line string) bool { return line >= "x" })
	for _, want := range [][3]int{{0, 1, 1}, {2, 1, 2}, {3, 1, 4}, {5, 1, -1}, {5, -1, 4}, {3, -1, 2}, {1, -1, 1}, {0, -1, -1}} {
		if got, ok := p.FindChange(want[0], want[1]); ok != (want[2] >= 0) || ok && got != want[2] {
			t.Errorf("a change from %d by %d: %d, %t", want[0], want[1], got, ok)
		}
		if got, ok := p.FindMatch(t.Context(), m, want[0], want[1]); ok != (want[2] >= 0) || ok && got != want[2] {
			t.Errorf("a match from %d by %d: %d, %t", want[0], want[1], got, ok)
		}
	}
}

// Without its removed lines, a unified page is the new output. Without its new
// lines, it is the old. That holds through a filter too.
func TestUnifiedPageHoldsBothOutputs(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	random := func() (lines []string) {
		for range rng.IntN(1 << rng.IntN(9)) {
			lines = append(lines, fmt.Sprintf("%d %d", rng.IntN(3), rng.IntN(4)))
		}
		return lines
	}
	for range 500 {
		before, after := random(), random()
		spec := compare(strings.Join(before, ","), strings.Join(after, ","), Spec{Unified: true})
		if rng.IntN(2) == 0 {
			spec.Filter = containing("1")
			lacks := func(line string) bool { return !strings.Contains(line, "1") }
			before, after = slices.DeleteFunc(before, lacks), slices.DeleteFunc(after, lacks)
		}
		p := Build(t.Context(), spec, nil)
		var oldLines, newLines []string
		for n := range p.Len() {
			line := p.Line(n)
			if !line.Kind.IsOld() {
				newLines = append(newLines, line.Raw())
			}
			if line.Kind.IsOld() || line.Kind == Same {
				oldLines = append(oldLines, line.Raw())
			}
		}
		if !slices.Equal(oldLines, before) || !slices.Equal(newLines, after) || p.Matched != len(after) {
			t.Fatalf("%q to %q gives %s", before, after, signed(p))
		}
	}
}
