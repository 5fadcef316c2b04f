// Package command declares the commands of every, and runs them as a urfave/cli
// application. The same declarations give the help and the completion scripts.
package command

import (
	"slices"
	"sync"

	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/flags"
	"github.com/every/every/cli/internal/output"
)

// A Command is one way to call the program. [New] gives it its options and its action.
type Command struct {
	Name    string
	Aliases []string
	// Links are names under which the binary is this command. With LinkOnly,
	// that is the only way to call it.
	Links    []string
	LinkOnly bool
	// Summary is the command's line in the list of commands.
	Summary string
	// Help and Footer stand before and after the options in --help.
	Help, Footer string
	// ShortHelp, if set, makes -h print it and only the common options.
	ShortHelp, ShortFooter string
	// Operands says what follows the options, or else Choices lists the words
	// that may, each with its description.
	Operands flags.Kind
	Choices  map[string]string
	// ErrorCode, if set, is the exit code of every error.
	ErrorCode   int
	Subcommands []*Command

	options func() []flags.Info
	scan    func(args []string) (flags.Line, error)
	prepare func() (action, error)
}

// An action is a command with its options struct made.
type action struct {
	set func(s flags.Setting, earlier flags.Settings) error
	run func(*Call) (exit.Status, error)
}

// A Spec is the part of a command that depends on T, its options struct.
type Spec[T any] struct {
	// Table lists the options. --help is added if it is not there.
	Table flags.Table[T]
	// More, if set, returns further options. It is called only if they are needed,
	// so that a long table does not slow the start of other commands.
	More func() []flags.Option[T]
	// Defaults, if set, fills in the options struct before any option does.
	Defaults func(*T) error
	// Scan, if set, cuts the command line in place of [flags.Table.ScanAll].
	Scan func(table *flags.Table[T], args []string) (flags.Line, error)
	// Run does the work. An error is printed, and decides the status.
	Run func(*Call, *T) (exit.Status, error)
}

// NoOptions is the options struct of a command that has none but --help.
type NoOptions struct{}

// New returns c with the options and the action of spec.
func New[T any](c Command, spec Spec[T]) *Command {
	table := sync.OnceValue(spec.wholeTable)
	c.options = func() []flags.Info { return table().Info() }
	c.scan = func(args []string) (flags.Line, error) {
		if spec.Scan == nil {
			return table().ScanAll(args)
		}
		return spec.Scan(table(), args)
	}
	c.prepare = func() (action, error) {
		target := new(T)
		bound := action{
			set: func(s flags.Setting, earlier flags.Settings) error { return table().Set(target, s, earlier) },
			run: func(call *Call) (exit.Status, error) { return spec.Run(call, target) },
		}
		if spec.Defaults == nil {
			return bound, nil
		}
		return bound, spec.Defaults(target)
	}
	return &c
}

func (spec *Spec[T]) wholeTable() *flags.Table[T] {
	table := spec.Table
	if spec.More != nil {
		table.Options = slices.Concat(table.Options, spec.More())
	}
	if !slices.ContainsFunc(table.Options, func(o flags.Option[T]) bool { return o.Name == "help" }) {
		table.Options = append(slices.Clip(table.Options), flags.Option[T]{Name: "help", Short: 'h', Help: "print this help"})
	}
	return &table
}

// Options describes the command's options, in the order of the help.
func (c *Command) Options() []flags.Info { return c.options() }

// Subcommand returns the one that word names, or nil.
func (c *Command) Subcommand(word string) *Command {
	for _, sub := range c.Subcommands {
		if !sub.LinkOnly && (sub.Name == word || slices.Contains(sub.Aliases, word)) {
			return sub
		}
	}
	return nil
}

// A Call is one use of a command.
type Call struct {
	flags.Line
	Console *output.Console
	App     *App
}

// IsCommand reports whether word names a subcommand of every.
func (c *Call) IsCommand(word string) bool { return c.App.Root.Subcommand(word) != nil }
