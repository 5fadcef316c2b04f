package flags

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"

	"github.com/every/every/cli/internal/problem"
)

// Bind is Apply through urfave/cli's flags, for the process's own command line.
// They see only --name=value words: they would misread operands, bundles and "--".
//
// Nothing here may use cli.App or its help printer. Both reach text/template,
// which keeps the linker from dropping any unused method in the program, at a
// cost of over a megabyte of resident memory.
func (g *Grammar[T]) Bind(target *T, settings []Setting) error {
	b := binding[T]{grammar: g, target: target, settings: settings}
	set := flag.NewFlagSet(g.Command, flag.ContinueOnError)
	set.SetOutput(io.Discard)
	var args []string
	for _, s := range settings {
		if set.Lookup(s.Name) == nil {
			if err := (&cli.GenericFlag{Name: s.Name, Value: &b}).Apply(set); err != nil {
				return err
			}
		}
		args = append(args, "--"+s.Name+"="+s.Value)
	}
	err := set.Parse(args)
	return cmp.Or(b.err, err)
}

// A binding is the value of every flag. It keeps a failure whole, hint and all.
type binding[T any] struct {
	grammar  *Grammar[T]
	target   *T
	settings []Setting
	done     int
	err      error
}

func (b *binding[T]) String() string { return "" }

func (b *binding[T]) Set(value string) error {
	b.settings[b.done].Value = value
	b.done++
	b.err = b.grammar.apply(b.target, b.settings[:b.done])
	return b.err
}

// unknown reports an option that does not exist, with the nearest that does.
func (g *Grammar[T]) unknown(word string) error {
	hint := fmt.Sprintf("%s --help lists the options", g.Command)
	if nearest := g.nearest(strings.ToLower(strings.TrimLeft(word, "-"))); nearest != "" {
		hint = "did you mean " + nearest + "?"
	}
	return problem.WithHint(fmt.Errorf("unknown option %s", word), hint)
}

func (g *Grammar[T]) nearest(name string) string {
	if len(name) < 2 {
		return ""
	}
	var known []cli.Flag
	for _, option := range g.Options {
		if slices.Contains(strings.Fields(option.MistakenFor), name) {
			return dashed(option.Name)
		}
		if resembles(name, option.Name) {
			known = append(known, &cli.BoolFlag{Name: option.Name})
		}
	}
	return cli.SuggestFlag(known, name, true)
}

// resembles keeps a suggestion from being far-fetched: most of what was typed
// must be in the name, in the same order.
func resembles(typed, name string) bool {
	shared := (len(typed) + len(name) - smetrics.WagnerFischer(typed, name, 1, 1, 2)) / 2
	return 4*shared >= 3*len(typed)
}

// Help writes the command's help.
func (g *Grammar[T]) Help(w io.Writer) {
	fmt.Fprintln(w, g.Intro)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, option := range g.Options {
		if option.Group != "" {
			fmt.Fprintf(table, "\n%s:\n", option.Group)
		}
		fmt.Fprintf(table, "  %s\t%s\n", option.synopsis(), option.Help)
	}
	_ = table.Flush() // a failure is w's to report
	if g.Outro != "" {
		fmt.Fprintf(w, "\n%s\n", g.Outro)
	}
}

func (o *Option[T]) synopsis() string {
	text := dashed(o.Name)
	switch {
	case len(o.Name) == 1:
	case o.Short != 0:
		text = "-" + string(o.Short) + ", " + text
	default:
		text = "    " + text
	}
	switch {
	case o.Optional:
		return text + "[=" + o.Value + "]"
	case o.Value != "":
		return text + " " + o.Value
	}
	return text
}

func (o *Option[T]) placeholder() string {
	if o.Choices != nil {
		return strings.Join(o.Choices, "|")
	}
	return o.Value
}
