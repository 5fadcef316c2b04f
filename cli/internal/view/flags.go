package view

import (
	"github.com/every/every/cli/internal/flags"
)

// A Request is what the view's options ask for.
type Request struct {
	// On says that one of the options opens the view.
	On bool
	Options
}

// DefaultRequest returns the request before any option has been applied.
func DefaultRequest() Request { return Request{Options: Options{History: 16 << 20}} }

// Opening names the options that open the view.
var Opening = []string{"watch", "diff", "plot"}

// Flags are the view's rows in the table of any command that can open it.
var Flags = []flags.Option[Request]{
	{Group: "The full-screen view (press ? there for the keys)",
		Name: "watch", Short: 'w', Help: "open the view",
		Set: func(r *Request, _ string) error { r.On = true; return nil }},
	{Name: "diff", Short: 'd', Value: "MODE", Optional: true, Choices: []string{"word", "line", "permanent"}, Common: true,
		Help: "light up changes: word (default), line or permanent",
		Set:  (*Request).setDiff},
	{Name: "plot", Value: "RE", Optional: true, Help: "graph the first number, or RE's first group",
		Set: (*Request).setPlot},
	{Name: "history", Value: "SIZE", Help: "keep SIZE of past outputs (default 16MiB)",
		Set: func(r *Request, v string) error { return flags.SetSize(&r.History, v, 0) }},
}

func (r *Request) setDiff(value string) error {
	r.On = true
	r.Diff = map[string]DiffMode{"": DiffWord, "word": DiffWord, "line": DiffLine, "permanent": DiffPermanent}[value]
	return nil
}

func (r *Request) setPlot(value string) (err error) {
	r.On, r.Plot, r.PlotPattern = true, true, nil
	if value != "" {
		r.PlotPattern, err = flags.Pattern(value)
	}
	return err
}
