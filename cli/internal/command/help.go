package command

import (
	"github.com/urfave/cli/v2"

	"github.com/every/every/cli/internal/flags"
)

// The parts of a template for urfave/cli's help printer, which aligns at tabs.
const (
	descriptionTemplate = "{{.Description}}\n"
	commandsTemplate    = `{{with .VisibleCommands}}
Commands:
{{range .}}  {{join .Names ", "}}` + "\t" + `{{.Usage}}
{{end}}{{end}}`
	optionsTemplate = `{{range .VisibleFlags}}{{with .Category}}
{{.}}:
{{end}}  {{.Synopsis}}` + "\t" + `{{.Usage}}
{{end}}`
)

// helpText returns the description and the template of a command's help.
func helpText(c *Command, short bool) (description, template string) {
	description, template = c.Help, descriptionTemplate+commandsTemplate+optionsTemplate
	footer := c.Footer
	if short {
		description, template, footer = c.ShortHelp, descriptionTemplate+optionsTemplate, c.ShortFooter
	}
	if footer != "" {
		template += "\n" + footer + "\n"
	}
	return description, template
}

// An optionFlag is an option as a flag of urfave/cli. Its Category is set only
// if it begins a group, so that the help keeps the order of the table.
type optionFlag struct {
	cli.GenericFlag
	info *flags.Info
}

// Synopsis is for the template.
func (f *optionFlag) Synopsis() string { return f.info.Synopsis() }

// convertOptions returns flags that all have the given value. The short help
// shows only the common options, as one group.
func convertOptions(options []flags.Info, value cli.Generic, short bool) []cli.Flag {
	converted := make([]cli.Flag, len(options))
	heading := "Options"
	for i := range options {
		option := &options[i]
		if option.Group != "" && !short {
			heading = option.Group
		}
		flag := &optionFlag{info: option}
		flag.Name, flag.Usage, flag.Value = option.Name, option.Help, value
		flag.Hidden = option.Hidden || short && !option.Common
		if !flag.Hidden {
			flag.Category, heading = heading, ""
		}
		converted[i] = flag
	}
	return converted
}
