package cmd

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/job"
	"github.com/every/every/man"
)

// A shippedOption is what the help, the manual and the completions must agree on.
type shippedOption struct {
	letter, name string // with their dashes; "" for none
	value        string
	optional     bool
	choices      []string
}

func shippedOptions(c *command.Command) (options []shippedOption) {
	for _, o := range c.Options() {
		if o.Hidden {
			continue
		}
		option := shippedOption{value: o.Value, optional: o.Optional, choices: o.Choices}
		if o.Short != 0 {
			option.letter = "-" + string(o.Short)
		}
		if len(o.Name) > 1 {
			option.name = "--" + o.Name
		}
		options = append(options, option)
		if o.Alias != "" {
			option.letter, option.name = "", "--"+o.Alias
			options = append(options, option)
		}
	}
	return options
}

// shippedCommands returns the options of each subcommand, and of "every" itself.
func shippedCommands() map[string][]shippedOption {
	root := Root()
	commands := map[string][]shippedOption{"every": shippedOptions(root)}
	for _, c := range root.Subcommands {
		if !c.LinkOnly {
			commands[c.Name] = shippedOptions(c)
		}
	}
	return commands
}

func shippedFile(t *testing.T, files fs.FS, name string) string {
	t.Helper()
	text, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// manualPage returns a page's source, with plain hyphens and no changes of font.
func manualPage(t *testing.T, name string) string {
	t.Helper()
	return strings.NewReplacer(`\-`, "-", `\(aq`, "'", `\fB`, "", `\fI`, "", `\fR`, "").Replace(shippedFile(t, man.Pages, name))
}

// manualSection returns the text under a heading, up to the next of its rank.
func manualSection(page, heading string) string {
	_, text, _ := strings.Cut(page, "\n.SH "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n.SH ")
	return "\n" + text
}

// manualEntries returns the tag of each entry that describes an option of command.
func manualEntries(page, command string) (tags []string) {
	text := manualSection(page, "EVERY "+strings.ToUpper(command))
	if command == "every" {
		text = manualSection(page, "OPTIONS")
	}
	for _, match := range regexp.MustCompile(`\n\.TP.*\n(.*)`).FindAllStringSubmatch(text, -1) {
		tags = append(tags, match[1])
	}
	for _, match := range regexp.MustCompile(`\n\.TP.*\nevery `+command+`\b(.*)`).FindAllStringSubmatch(page, -1) {
		tags = append(tags, match[1])
	}
	return tags
}

func TestManualHasEveryOption(t *testing.T) {
	page := manualPage(t, "every.1")
	dashed := regexp.MustCompile(`\B--?[a-zA-Z][a-z-]*`)
	for command, options := range shippedCommands() {
		tags := map[string]string{}
		for _, tag := range manualEntries(page, command) {
			for _, name := range dashed.FindAllString(tag, -1) {
				tags[name] = tag
			}
		}
		for _, o := range options {
			if o.name == "--help" && command != "every" {
				continue // said once for all
			}
			value := o.value
			if o.choices != nil {
				value = strings.Join(o.choices, "|")
			}
			for _, name := range []string{o.letter, o.name} {
				if tag, ok := tags[name]; name != "" && (!ok || !strings.Contains(tag, o.name) || !strings.Contains(tag, value)) {
					t.Errorf("every.1 has no entry for %s %s of %s", name, value, command)
				}
				delete(tags, name)
			}
		}
		for name := range tags {
			t.Errorf("every.1 describes %s, which %s does not take", name, command)
		}
	}
}

func TestManualNamesOnlyRealOptions(t *testing.T) {
	known := map[string]bool{"--user": true, "--scope": true} // of systemd's tools
	for _, options := range shippedCommands() {
		for _, o := range options {
			known[o.name] = true
		}
	}
	for _, name := range []string{"every.1", "every.5"} {
		for _, option := range regexp.MustCompile(`--[a-z][a-z-]*`).FindAllString(manualPage(t, name), -1) {
			if !known[option] {
				t.Errorf("%s names %s, which does not exist", name, option)
			}
		}
	}
}

func TestSynopsisHasEverySubcommand(t *testing.T) {
	want := []string{"every"}
	synopsis := manualSection(manualPage(t, "every.1"), "SYNOPSIS")
	for _, match := range regexp.MustCompile(`\nevery ([a-z]+)`).FindAllStringSubmatch(synopsis, -1) {
		if want = append(want, match[1]); Root().Subcommand(match[1]) == nil {
			t.Errorf("every %s is in the synopsis, and does not exist", match[1])
		}
	}
	want = slices.Compact(slices.Sorted(slices.Values(want)))
	if got := slices.Sorted(maps.Keys(shippedCommands())); !slices.Equal(got, want) {
		t.Errorf("the commands are %q, and the synopsis has %q", got, want)
	}
}

func TestManualListsWhatAJobFileRefuses(t *testing.T) {
	_, list, _ := strings.Cut(manualPage(t, "every.5"), "Subcommands are refused")
	list, _, _ = strings.Cut(list, "\n.SH")
	listed := regexp.MustCompile(`--[a-z-]+`).FindAllString(list, -1)
	for _, o := range job.Table.Options {
		refused := slices.Contains(job.ProcessWide, o.Name)
		if refused != slices.Contains(listed, "--"+o.Name) {
			t.Errorf("--%s: refused on a line is %t, and every.5 says otherwise", o.Name, refused)
		}
	}
}
