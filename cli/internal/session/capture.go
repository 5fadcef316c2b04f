package session

import (
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxScript is how much of a script is searched.
const maxScript = 256 << 10

// mistakesPTY reports whether a command, or a script that it names, names a program
// that takes any terminal on its output for the controlling one, and so must be
// captured through a pipe. Before version 1.9.15 sudo would write straight to the
// screen, and bash -i would complain that it has no job control.
//
// The command runs in dir, or in our own folder if that is "".
func mistakesPTY(command []string, dir string) bool {
	words := splitWords(strings.Join(command, " "))
	if namesSudoOrInteractiveShell(words) {
		return true
	}
	for i, word := range words {
		afterShell := i > 0 && slices.Contains([]string{"sh", "bash", "dash", "zsh", ".", "source"}, path.Base(words[i-1]))
		for line := range strings.Lines(readScript(word, dir, afterShell)) {
			isComment := strings.HasPrefix(strings.TrimSpace(line), "#")
			if !isComment && namesSudoOrInteractiveShell(splitWords(line)) {
				return true
			}
		}
	}
	return false
}

// splitWords splits shell code roughly, within quotes too.
func splitWords(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) })
}

// readScript returns the start of the script that word names, or "" if it names
// none. A script begins with #!, unless it is given to a shell.
func readScript(word, dir string, afterShell bool) string {
	name := word
	switch {
	case strings.HasPrefix(word, "~/"):
		name = filepath.Join(os.Getenv("HOME"), word[2:])
	case filepath.IsAbs(word):
	case afterShell, strings.Contains(word, "/"):
		name = filepath.Join(dir, word)
	default:
		name, _ = exec.LookPath(word) // "" names no file
	}
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 { // reading a file in /proc can block
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	var start [2]byte
	_, err = file.ReadAt(start[:], 0)
	if err != nil || !afterShell && string(start[:]) != "#!" {
		return ""
	}
	script, _ := io.ReadAll(io.LimitReader(file, maxScript)) // a part is better than none
	return string(script)
}

func namesSudoOrInteractiveShell(words []string) bool {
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
