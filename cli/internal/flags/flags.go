// Package flags reads options as GNU programs do. It cuts a command line into
// settings and operands, and leaves it to urfave/cli to bind the settings and
// to suggest near misses.
package flags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/every/every/cli/internal/problem"
)

// An Option is one row of a table of options, which set fields of a T.
type Option[T any] struct {
	// Name is the long name, or the letter of an option that has none.
	Name  string
	Alias string
	Short rune
	// Value names the option's value in the help; a switch has none.
	Value string
	// Optional says that the value is only taken when attached: --diff=line.
	Optional bool
	// Choices, if any, are the values allowed.
	Choices []string
	// Single refuses a second, different value, which would silently replace
	// the first.
	Single bool
	// MistakenFor lists, between spaces, names that other tools give the option.
	// They are refused, with this one as the hint.
	MistakenFor string
	// Group begins a new group in the help.
	Group string
	Help  string
	Set   func(target *T, value string) error
}

// A Grammar is the options of one command.
type Grammar[T any] struct {
	// Command is what users type before the options, such as "every list".
	Command string
	// Intro and Outro stand before and after the options in the help.
	Intro, Outro string
	Options      []Option[T]
	// Getopt follows getopt_long to the letter: a unique prefix of a long name
	// will do, and all that follows a letter with a value is that value.
	Getopt bool
}

// A Setting is one use of an option.
type Setting struct {
	Name, Value string
	// Label, if set, is what to call the option in a message.
	Label string
}

func (s Setting) String() string {
	if s.Label != "" {
		return s.Label
	}
	return dashed(s.Name)
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// Apply sets the target's fields, in order.
func (g *Grammar[T]) Apply(target *T, settings []Setting) error {
	for i := range settings {
		if err := g.apply(target, settings[:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// apply applies the last of settings.
func (g *Grammar[T]) apply(target *T, settings []Setting) error {
	s := settings[len(settings)-1]
	option := g.named(s.Name)
	switch {
	case option == nil:
		return g.unknown(dashed(s.Name))
	case option.Single && slices.ContainsFunc(settings, func(o Setting) bool { return o.Name == s.Name && o.Value != s.Value }):
		return fmt.Errorf("%s can be given only once", s)
	case option.Choices != nil && (s.Value != "" || !option.Optional):
		value := strings.ToLower(strings.TrimSpace(s.Value))
		if !slices.Contains(option.Choices, value) {
			return problem.WithHint(fmt.Errorf("%s: invalid value %q", s, s.Value), "use one of "+strings.Join(option.Choices, ", "))
		}
		s.Value = value
	}
	if err := option.Set(target, s.Value); err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	return nil
}

func (g *Grammar[T]) named(name string) *Option[T] {
	return g.find(func(o *Option[T]) bool { return o.Name == name || name != "" && o.Alias == name })
}

func (g *Grammar[T]) find(match func(*Option[T]) bool) *Option[T] {
	for i := range g.Options {
		if match(&g.Options[i]) {
			return &g.Options[i]
		}
	}
	return nil
}
