//go:build unix

// Every runs a command on a schedule. It replaces watch, at and the while-sleep
// loop; every --help and every man say how.
package main

import (
	"os"

	"github.com/every/every/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
