package view

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/problem"
)

// A Request is what the view's options ask for.
type Request struct {
	// On says that one of the options opens the view.
	On bool
	// Record is the file that --record names, if any.
	Record string
	Options
}

// DefaultRequest returns the request before any option has been applied.
func DefaultRequest() Request { return Request{Options: Options{History: DefaultHistory}} }

// Opening names the options that open the view.
var Opening = []string{"watch", "diff", "header", "no-wrap", "plot", "plot-rate"}

// DisplayFlags are the options that say how runs are shown.
var DisplayFlags = []flags.Option[Request]{
	{Group: "The full-screen view (press ? there for the keys)",
		Name: "watch", Short: 'w', Help: "open the view",
		Set: func(r *Request, _ string) error { r.On = true; return nil }},
	{Name: "diff", Short: 'd', Value: "MODE", Optional: true, Choices: []string{"word", "line", "permanent", "unified"}, Common: true,
		Help: "mark changes: word, line, permanent or unified",
		Set:  (*Request).setDiff},
	{Name: "header", Value: "N", Help: "keep the first N lines in place",
		Set: (*Request).setHeader},
	{Name: "no-wrap", Help: "start with long lines cut",
		Set: func(r *Request, _ string) error { r.On, r.NoWrap = true, true; return nil }},
	{Name: "plot", Value: "RE", Optional: true, Help: "graph the first number, or RE's (repeatable)",
		Set: func(r *Request, v string) error { return r.addPlot(v, false) }},
	{Name: "plot-rate", Value: "RE", Optional: true, Help: "as --plot, but the change a second",
		Set: func(r *Request, v string) error { return r.addPlot(v, true) }},
	{Name: "history", Value: "SIZE", Help: "keep SIZE of past outputs (default 16MiB)",
		Set: func(r *Request, v string) error { return flags.SetSize(&r.History, v, 0) }},
}

// Flags are the view's rows in the table of a command that runs a job.
var Flags = slices.Concat(DisplayFlags, []flags.Option[Request]{
	{Name: "record", Value: "FILE", Kind: flags.File, Single: true, Help: "append each run that differs to FILE, for every replay",
		Set: (*Request).setRecord},
})

func (r *Request) setDiff(value string) error {
	r.On, r.Diff = true, DiffWord
	for mode := DiffWord; mode <= DiffUnified; mode++ {
		if mode.String() == value {
			r.Diff = mode
		}
	}
	return nil
}

func (r *Request) setHeader(value string) error {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || n < 0 {
		return problem.WithHint(fmt.Errorf("invalid number of lines %q", value), "for one line of column titles, write --header 1")
	}
	r.On, r.Header = true, n
	return nil
}

// addPlot adds a pattern, unless it is there already.
func (r *Request) addPlot(pattern string, rate bool) (err error) {
	p := Plot{Rate: rate}
	if pattern != "" {
		p.Pattern, err = flags.Pattern(pattern)
	}
	if err == nil && !slices.ContainsFunc(r.Plots, p.Equal) {
		r.On, r.Plots = true, append(r.Plots, p)
	}
	return err
}

func (r *Request) setRecord(value string) error {
	if value == "-" {
		return problem.WithHint(errors.New("a record needs a file"), "for stdout, write --json --changes")
	}
	return flags.SetText(&r.Record, value)
}
