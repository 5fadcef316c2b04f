package cli

import (
	"runtime/debug"

	"github.com/every/every/cli/internal/output"
)

// version is set by the linker in a release build.
var version string

func printVersion(console *output.Console) exit {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	console.Print("every " + name + "\n")
	return exit{}
}
