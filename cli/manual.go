package cli

import (
	"errors"

	"github.com/every/every/cli/internal/output"
)

func manCommand(console *output.Console, _ []string) exit {
	return fail(console, errors.New("every man is not built yet"))
}

func completionCommand(console *output.Console, _ []string) exit {
	return fail(console, errors.New("every completion is not built yet"))
}
