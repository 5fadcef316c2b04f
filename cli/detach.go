package cli

import (
	"errors"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spec"
	"github.com/every/every/runner"
)

func atLinkedAs(string) command { return nil }

func detachedSubcommand(string) command { return nil }

func detach(console *output.Console, _ *spec.Spec, _ *runner.Job, _ time.Time) exit {
	return fail(console, errors.New("--detach is not built yet"))
}
