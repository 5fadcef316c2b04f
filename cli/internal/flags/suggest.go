package flags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"

	"github.com/every/every/cli/internal/problem"
)

// unknown reports an option that does not exist, with the nearest that does.
func (t *Table[T]) unknown(word string) error {
	hint := fmt.Sprintf("%s --help lists the options", t.Command)
	if nearest := t.nearest(strings.ToLower(strings.TrimLeft(word, "-"))); nearest != "" {
		hint = "did you mean " + nearest + "?"
	}
	return problem.WithHint(fmt.Errorf("unknown option %s", word), hint)
}

func (t *Table[T]) nearest(name string) string {
	if len(name) < 2 {
		return ""
	}
	var known []cli.Flag
	for _, option := range t.Options {
		if slices.Contains(strings.Fields(option.MistakenFor), name) {
			return Dashed(option.Name)
		}
		if !option.Hidden && Resembles(name, option.Name) {
			known = append(known, &cli.BoolFlag{Name: option.Name})
		}
	}
	return cli.SuggestFlag(known, name, true)
}

// Resembles keeps a suggestion from being far-fetched: most of what was typed
// must be in the name, in the same order.
func Resembles(typed, name string) bool {
	shared := (len(typed) + len(name) - smetrics.WagnerFischer(typed, name, 1, 1, 2)) / 2
	return 4*shared >= 3*len(typed)
}
