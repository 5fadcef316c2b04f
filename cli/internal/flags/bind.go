package flags

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/every/every/cli/internal/problem"
)

// Bind is Apply through urfave/cli, for the process's own command line. It sees
// only --name=value words: it would misread operands, bundles and "--".
func (g *Grammar[T]) Bind(target *T, settings []Setting) error {
	b := binding[T]{grammar: g, target: target, settings: settings}
	app := cli.App{
		Name: g.Command, HideHelp: true, Writer: io.Discard,
		Action: func(*cli.Context) error { return nil },
	}
	args := []string{g.Command}
	for i, s := range settings {
		if !slices.ContainsFunc(settings[:i], func(o Setting) bool { return o.Name == s.Name }) {
			app.Flags = append(app.Flags, &cli.GenericFlag{Name: s.Name, Value: &b})
		}
		args = append(args, "--"+s.Name+"="+s.Value)
	}
	if err := app.Run(args); b.err == nil {
		return err
	}
	return b.err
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
	if name := strings.TrimLeft(word, "-"); len(name) > 1 {
		var known []cli.Flag
		for _, option := range g.Options {
			if resembles(name, option.Name) {
				known = append(known, &cli.BoolFlag{Name: option.Name})
			}
		}
		if nearest := cli.SuggestFlag(known, name, true); nearest != "" {
			hint = "did you mean " + nearest + "?"
		}
	}
	return problem.WithHint(fmt.Errorf("unknown option %s", word), hint)
}

// resembles keeps a suggestion from being far-fetched: most of what was typed
// must be in the name.
func resembles(typed, name string) bool {
	shared := 0
	for _, letter := range strings.ToLower(typed) {
		if before, after, ok := strings.Cut(name, string(letter)); ok {
			name = before + after
			shared++
		}
	}
	return 4*shared >= 3*len(typed)
}

const helpTemplate = `{{.Intro}}
{{range .Rows}}{{if .Group}}
{{.Group}}:
{{end}}  {{.Names}}	{{.Help}}
{{end}}{{if .Outro}}
{{.Outro}}
{{end}}`

// Help writes the command's help.
func (g *Grammar[T]) Help(w io.Writer) {
	type row struct{ Group, Names, Help string }
	page := struct {
		Intro, Outro string
		Rows         []row
	}{Intro: g.Intro, Outro: g.Outro}
	for _, option := range g.Options {
		page.Rows = append(page.Rows, row{option.Group, option.synopsis(), option.Help})
	}
	cli.HelpPrinterCustom(w, helpTemplate, page, nil)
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
