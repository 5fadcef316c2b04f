// Package reconcile compares the jobs that came from a file with what the file
// says now. Reloading and --file --detach both follow its plan.
package reconcile

import (
	"slices"
	"strings"

	"github.com/every/every/cli/internal/job"
)

// An Identity is what is known of an old job, to find it in the file again.
type Identity struct {
	// Key is the job's [job.Source.Key]. It is "" for a job that has been retired
	// but still has a run in progress: no line keeps it, but one may replace it.
	Key  string
	Name string
	// Words is the command.
	Words []string
}

// A Plan says what to do to the old jobs, which it names by their index.
type Plan struct {
	*job.File
	// Steps has one step for each of the file's lines.
	Steps []Step
	// Retire lists the old jobs that no line keeps.
	Retire []int
}

// A Step is what becomes of one line.
type Step struct {
	// Keep is the old job that the line still means, or -1 if it is to be added.
	Keep int
	// Replaces lists the retired jobs that an added line seems to be a new
	// version of. Its first run must wait for their runs to end.
	Replaces []int
}

// Load reads the file of o, and returns the plan that makes the old jobs match
// it. They must be in file order.
func Load(o *job.Options, c job.FileContext, old []Identity) (*Plan, error) {
	unclaimed := map[string][]int{}
	for i, identity := range old {
		unclaimed[identity.Key] = append(unclaimed[identity.Key], i)
	}
	plan := new(Plan)
	kept := make([]bool, len(old))
	c.Known = func(key string) bool {
		same := unclaimed[key]
		if len(same) == 0 {
			plan.Steps = append(plan.Steps, Step{Keep: -1})
			return false
		}
		plan.Steps = append(plan.Steps, Step{Keep: same[0]})
		kept[same[0]], unclaimed[key] = true, same[1:]
		return true
	}
	var err error
	plan.File, err = o.LoadFile(c)
	if err != nil {
		return nil, err
	}
	for i := range old {
		if !kept[i] {
			plan.Retire = append(plan.Retire, i)
		}
	}
	if len(plan.Retire) > 0 {
		plan.findReplacements(old, kept)
	}
	return plan, nil
}

// findReplacements pairs added lines with retired jobs, by the strongest
// likeness first: the command, the name, and then the place in the file.
func (p *Plan) findReplacements(old []Identity, kept []bool) {
	oldPlaces, newPlaces := p.places(kept)
	command := func(words []string) string { return strings.Join(words, "\x00") }
	waiting := slices.Clone(p.Retire)
	waiting = pair(p, waiting,
		func(i int) string { return command(old[i].Words) },
		func(i int) string { return command(p.Lines[i].Definition.Command.Words) })
	waiting = pair(p, waiting,
		func(i int) string { return old[i].Name },
		func(i int) string { return p.Lines[i].Definition.Name })
	waiting = slices.DeleteFunc(waiting, func(i int) bool { return old[i].Key == "" }) // these have no place
	pair(p, waiting,
		func(i int) int { return oldPlaces[i] },
		func(i int) int { return newPlaces[i] })
}

// places returns, for each old job and each line, the nearest kept job above it, or -1.
func (p *Plan) places(kept []bool) (old, lines []int) {
	above := -1
	for i := range kept {
		if kept[i] {
			above = i
		}
		old = append(old, above)
	}
	above = -1
	for _, step := range p.Steps {
		if step.Keep >= 0 {
			above = step.Keep
		}
		lines = append(lines, above)
	}
	return old, lines
}

// pair gives retired jobs, in order, to the added lines that replace none yet and
// have the same trait. Where there are too few such lines, the last takes the
// rest. It returns the jobs that no line took.
func pair[T comparable](p *Plan, retired []int, oldTrait, lineTrait func(int) T) (left []int) {
	candidates := map[T][]int{}
	for i, step := range p.Steps {
		if step.Keep < 0 && step.Replaces == nil {
			candidates[lineTrait(i)] = append(candidates[lineTrait(i)], i)
		}
	}
	for _, i := range retired {
		trait := oldTrait(i)
		lines := candidates[trait]
		if len(lines) == 0 {
			left = append(left, i)
			continue
		}
		step := &p.Steps[lines[0]]
		step.Replaces = append(step.Replaces, i)
		if len(lines) > 1 {
			candidates[trait] = lines[1:]
		}
	}
	return left
}
