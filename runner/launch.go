package runner

import (
	"sync"
	"syscall"

	"github.com/every/every/runner/internal/proc"
)

// A process is a [proc.Process], or a test's stand-in for one.
type process interface {
	Pid() int
	Wait() proc.Exit
	Stop(syscall.Signal)
}

// A commandCache holds what can be worked out once for all a job's runs. None of
// that is done before the first.
type commandCache struct {
	job *Job

	mu   sync.Mutex // guards the rest
	env  []string
	file string // "" until the program has been found
	args []string
}

// environment returns the variables that all runs share. The caller must not
// change them.
func (c *commandCache) environment() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.env == nil {
		c.env = c.job.environment()
	}
	return c.env
}

// start gives spec its program and launches it. Like a shell, it remembers where
// the program was, and looks again if it cannot be run from there.
func (c *commandCache) start(spec *proc.Spec, launch func(*proc.Spec) (process, error)) (process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		remembered := c.file != ""
		if !remembered {
			var err error
			c.file, c.args, err = c.job.Command.resolve(spec.Env)
			if err != nil {
				return nil, err
			}
		}
		spec.Path, spec.Args = c.file, c.args
		p, err := launch(spec)
		if err == nil {
			return p, nil
		}
		if proc.IsShortage(err) {
			return nil, &StartError{c.args[0], err}
		}
		c.file = ""
		if !remembered {
			return nil, &StartError{c.args[0], err}
		}
	}
}

// newSpec returns what the job's runs and hooks have in common.
func (j *activeJob) newSpec() *proc.Spec {
	command := &j.job.Command
	spec := &proc.Spec{Dir: command.Dir, Umask: command.Umask, Nice: command.Nice, Grace: j.job.Grace, Notice: j.noticeAsync}
	for _, limit := range command.Limits {
		spec.Limits = append(spec.Limits, proc.Limit(limit))
	}
	j.setTerminal(spec)
	return spec
}

func launchProcess(spec *proc.Spec) (process, error) {
	p, err := proc.Start(spec)
	if err != nil {
		return nil, err
	}
	return p, nil
}
