package proc

import "syscall"

// Suspend stops every process and takes the terminal back, calls meanwhile,
// and then continues them all.
func Suspend(meanwhile func()) {
	done := guardForks()
	forkMu.Lock()
	defer forkMu.Unlock()
	processes := children.all()
	for _, p := range processes {
		p.interruptLoan(false)
		if p.terminal == Never {
			p.pause(syscall.SIGSTOP) // a group alone in its session discards SIGTSTP
		} else {
			p.pause(syscall.SIGTSTP)
		}
	}
	tty.mu.Lock() // taking the terminal back forks too, and we cannot stop in mid-fork
	done()
	meanwhile()
	tty.mu.Unlock()
	for _, p := range processes {
		p.resumeLoan()
		p.signal(syscall.SIGCONT)
	}
}
