package session

import (
	"path"
	"strings"
)

// mistakesPTY reports whether a command names a program that takes any terminal on
// its output for the controlling one, and so must be captured through a pipe.
// Before version 1.9.15 sudo would write straight to the screen, and bash -i would
// complain that it has no job control.
func mistakesPTY(command []string) bool {
	words := strings.FieldsFunc(strings.Join(command, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) })
	for i, word := range words {
		switch path.Base(word) {
		case "sudo":
			return true
		case "bash", "sh":
			if hasInteractiveOption(words[i+1:]) {
				return true
			}
		}
	}
	return false
}

// hasInteractiveOption reports whether a shell's arguments have -i among the options.
func hasInteractiveOption(args []string) bool {
	previous := ""
	for _, arg := range args {
		isValue := previous == "--rcfile" || previous == "--init-file" || previous == "-o" || previous == "-O"
		switch {
		case isValue, strings.HasPrefix(arg, "--"):
		case !strings.HasPrefix(arg, "-"):
			return false
		case strings.Contains(arg, "i"):
			return true
		}
		previous = arg
	}
	return false
}
