package detach

import (
	"errors"

	"github.com/every/every/cli/internal/command"
	"github.com/every/every/cli/internal/exit"
	"github.com/every/every/cli/internal/job"
)

// File is --file with --detach.
func File(*command.Call, *job.Options) (exit.Status, error) {
	return exit.Status{}, errors.New("--file cannot be used with --detach")
}
