package keeper

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/every/every/cli/internal/journal"
	"github.com/every/every/cli/internal/output"
)

// mailTimeout is how long sendmail may take.
const mailTimeout = time.Minute

// sendMail mails the job's log, even if it is empty.
func (o *observer) sendMail() error {
	ctx, cancel := context.WithTimeout(context.Background(), mailTimeout)
	defer cancel()
	log := journal.NewTail(o.job.keeper.spool.JobFolder(o.job.id), journal.Output)
	defer log.Close()
	to := output.Sanitize(string(o.mail.To))
	header := fmt.Sprintf("To: %s\nSubject: Output from your job %d\nAuto-Submitted: auto-generated\n\n", to, o.job.id)

	var said strings.Builder
	cmd := exec.CommandContext(ctx, string(o.mail.Sendmail), "-i", to)
	cmd.Env = o.env
	cmd.Stdin = io.MultiReader(strings.NewReader(header), log)
	cmd.Stderr = &said
	cmd.WaitDelay = time.Second // it may leave a process behind to deliver
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Success()) {
		return fmt.Errorf("cannot mail the output to %s: %s", to, strings.TrimSuffix(err.Error()+": "+strings.TrimSpace(said.String()), ": "))
	}
	return nil
}
