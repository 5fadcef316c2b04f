package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/every/every/cli/internal/output"
)

// reloadOnRequest has the session read the file again at SIGUSR2. That is done
// on another goroutine, so Ctrl-C works meanwhile; requests that come during a
// reload make one more.
func (f *jobFile) reloadOnRequest(session *session, in *input) {
	requests := 0
	var begin func()
	begin = func() {
		session.live.Add(1) // the file may be about to replace its last job
		go func() {
			jobs, err := f.reread()
			session.do(func() {
				defer session.live.Add(-1)
				if session.reload == nil || session.stage != 0 {
					return
				}
				if err == nil {
					err = f.start(session, in, jobs, false)
				}
				session.say(func() { f.reportReload(len(jobs), err) })
				if requests = min(requests-1, 1); requests > 0 {
					begin()
				}
			})
		}()
	}
	session.reload = func() {
		if requests++; requests == 1 {
			begin()
		}
	}
}

func (f *jobFile) reread() ([]*fileJob, error) {
	if info, err := os.Stat(f.defaults.File); f.defaults.File == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s again: it is not a file", f.name())
	}
	return f.loadAndAnnounce(time.Now())
}

func (f *jobFile) reportReload(jobs int, err error) {
	if err != nil {
		f.console.Error(err)
		f.console.Say("not reloaded; the old jobs go on")
	} else if !f.defaults.Format.Quiet {
		f.console.Say(fmt.Sprintf("reloaded %s: %s", f.name(), output.Plural(jobs, "job")))
	}
}
