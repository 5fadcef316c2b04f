package session

import (
	"fmt"
	"os"
	"time"

	"github.com/every/every/cli/internal/output"
	"github.com/every/every/cli/internal/reconcile"
)

// requestReload answers SIGUSR2. Requests that come during a reload make one more.
func (f *jobFile) requestReload() {
	f.requests++
	if f.requests == 1 {
		f.beginReload()
	}
}

// beginReload reads the file on another goroutine, so that Ctrl-C works meanwhile.
func (f *jobFile) beginReload() {
	old := append([]fileJob{}, f.jobs...)
	for _, j := range f.retiring {
		if !j.ended.Load() {
			old = append(old, j)
		}
	}
	f.live.Add(1) // the file may be about to replace its last job
	go func() {
		plan, err := f.loadAgain(old)
		f.do(func() {
			defer f.live.Add(-1)
			if f.reload != nil && f.stage == 0 {
				f.finishReload(plan, old, err)
			}
		})
	}()
}

func (f *jobFile) loadAgain(old []fileJob) (*reconcile.Plan, error) {
	info, err := os.Stat(f.options.File)
	if f.options.File == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s again: it is not a file", f.options.FileName())
	}
	return f.load(time.Now(), old)
}

func (f *jobFile) finishReload(plan *reconcile.Plan, old []fileJob, err error) {
	if err == nil {
		err = f.add(f.apply(plan, old, time.Now())...)
		for i, j := range f.jobs {
			if j.handle != nil {
				j.handle.SetRank(uint64(i))
			}
		}
	}
	f.say(func() {
		if err != nil {
			f.console.Error(err)
			f.console.Say("not reloaded; the old jobs go on")
		} else if !f.options.Settings.Has("quiet") {
			f.console.Say(fmt.Sprintf("reloaded %s: %s", plan.Name, output.Plural(len(plan.Lines), "job")))
		}
	})
	f.requests = min(f.requests-1, 1)
	if f.requests > 0 {
		f.beginReload()
	}
}
