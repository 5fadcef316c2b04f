// Package completions holds the shell completions of every, so that the binary
// can print them.
package completions

import "embed"

// Scripts holds the script of each shell, as every.SHELL.
//
//go:embed every.bash every.zsh every.fish
var Scripts embed.FS
