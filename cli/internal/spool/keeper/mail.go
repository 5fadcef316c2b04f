package keeper

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/spool"
)

// mailPatience is how long sendmail may take.
const mailPatience = time.Minute

// sendMail mails the job's log, even if it is empty.
func (j *job) sendMail() error {
	ctx, cancel := context.WithTimeout(context.Background(), mailPatience)
	defer cancel()
	log := j.keeper.spool.Tail(j.id, spool.Output)
	defer log.Close()
	to := output.Sanitize(string(j.mail.To))
	header := fmt.Sprintf("To: %s\nSubject: Output from your job %d\nAuto-Submitted: auto-generated\n\n", to, j.id)

	var said strings.Builder
	cmd := exec.CommandContext(ctx, string(j.mail.Sendmail), "-i", to)
	cmd.Env, cmd.Stdin, cmd.Stderr = j.env, io.MultiReader(strings.NewReader(header), log), &said
	cmd.WaitDelay = time.Second // it may leave a process behind to deliver
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Success()) {
		return fmt.Errorf("cannot mail the output to %s: %s", to, strings.TrimSuffix(err.Error()+": "+strings.TrimSpace(said.String()), ": "))
	}
	return nil
}
