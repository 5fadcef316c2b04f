package runner

import (
	"slices"
	"strconv"
	"sync"

	"github.com/every/every/runner/internal/proc"
)

// A launchable is a job's command, with what can be worked out once for all its
// runs. None of that is done before the first.
type launchable struct {
	job *Job

	mu   sync.Mutex // guards the rest
	env  []string   // ends with places for the run's own variables
	file string     // "" until the program has been found
	args []string
}

// pagersOff keeps programs that see a terminal from waiting for keys.
var pagersOff = []string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "GH_PAGER=cat", "AWS_PAGER=", "BAT_PAGER="}

// environment returns that of a process of run, with settings laid over it.
func (l *launchable) environment(run *Run, settings []string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.env == nil {
		env := l.job.Command.environment()
		if l.job.PTY {
			env = withSettings(env, pagersOff)
		}
		l.env = withSettings(env, []string{"EVERY_RUN=", "EVERY_SCHEDULED="})
	}
	own := []string{
		"EVERY_RUN=" + strconv.Itoa(run.Number),
		"EVERY_SCHEDULED=" + run.Scheduled.Format("2006-01-02T15:04:05.000000000Z07:00"),
	}
	return withSettings(slices.Concat(l.env[:len(l.env)-len(own)], own), settings)
}

// start gives spec its program and launches it. Like a shell, it remembers where the
// program was, and looks again if that fails.
func (l *launchable) start(spec *proc.Spec, launch func(*proc.Spec) (process, error)) (process, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		remembered := l.file != ""
		var err error
		if !remembered {
			if l.file, l.args, err = l.job.Command.resolve(spec.Env); err != nil {
				return nil, err
			}
		}
		spec.Path, spec.Args = l.file, l.args
		p, err := launch(spec)
		if err == nil {
			return p, nil
		}
		if l.file = ""; !remembered {
			return nil, &StartError{l.args[0], err}
		}
	}
}

func launchProcess(spec *proc.Spec) (process, error) {
	p, err := proc.Start(spec)
	if err != nil {
		return nil, err
	}
	return p, nil
}
