package runner

// blocked reports whether Job.WaitFor or Job.Ready holds back the runs. It needs mu.
func (j *activeJob) blocked() bool { return j.waitingFor > 0 || j.stopWaiting != nil }

// waitUntilReady holds back j's runs until Job.Ready is closed.
func (j *activeJob) waitUntilReady() {
	stop := make(chan struct{})
	j.update(func() { j.stopWaiting = stop })
	go func() {
		select {
		case <-stop:
		case <-j.job.Ready:
			j.update(func() {
				j.stopWaiting = nil
				j.wake()
			})
		}
	}()
}

// waitFor holds back j's runs until other is gone.
func (j *activeJob) waitFor(other *activeJob) {
	other.mu.Lock()
	defer other.mu.Unlock()
	if !other.gone() {
		other.successors = append(other.successors, j)
		j.update(func() { j.waitingFor++ }) // an older job's mu is taken before a newer one's
	}
}

// gone reports whether the job has ended, and so have those that it waited for.
// It needs mu.
func (j *activeJob) gone() bool { return j.ended && j.waitingFor == 0 }

// releaseSuccessors lets the jobs that wait for j go on, if it is gone.
func (j *activeJob) releaseSuccessors() {
	var successors []*activeJob
	j.mu.Lock()
	if j.gone() {
		successors, j.successors = j.successors, nil
	}
	j.mu.Unlock()
	for _, next := range successors {
		next.update(func() {
			next.waitingFor--
			next.wake()
		})
		next.releaseSuccessors()
	}
}
