package runner

import (
	"sync"

	"github.com/every/every/runner/internal/proc"
)

// A launchable is a job's command, with what can be worked out once for all its
// runs. None of that is done before the first.
type launchable struct {
	job *Job

	mu   sync.Mutex // guards the rest
	env  []string
	file string // "" until the program has been found
	args []string
}

// pagersOff keeps programs that see a terminal from waiting for keys.
var pagersOff = []string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "GH_PAGER=cat", "AWS_PAGER=", "BAT_PAGER="}

func (l *launchable) environment() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.env == nil {
		l.env = l.job.Command.environment()
		if l.job.PTY {
			l.env = withSettings(l.env, pagersOff)
		}
	}
	return l.env
}

// start completes spec and launches it. Like a shell, it remembers where the
// program was, and looks again if that fails.
func (l *launchable) start(spec *proc.Spec, settings []string, launch func(*proc.Spec) (process, error)) (process, error) {
	env := l.environment()
	spec.Env = withSettings(env, settings)
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		remembered := l.file != ""
		var err error
		if !remembered {
			if l.file, l.args, err = l.job.Command.resolve(env); err != nil {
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
