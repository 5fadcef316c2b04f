package proc

import "syscall"

// Suspend stops every process and takes the terminal back, calls meanwhile,
// and then continues them all.
func Suspend(meanwhile func()) {
	done := guardForks()
	forkMu.Lock()
	defer forkMu.Unlock()
	done()
	tty.mu.Lock()
	defer tty.mu.Unlock()

	if tty.holder != nil {
		tty.holder.interruptLoan(true) // half a password must not reach the shell
	}
	tty.recalled = nil // the shell is about to take the terminal
	tty.updateTTOU()
	processes := children.all()
	for _, p := range processes {
		if p.terminal == Never {
			p.pause(syscall.SIGSTOP) // a group alone in its session discards SIGTSTP
		} else {
			p.pause(syscall.SIGTSTP)
		}
	}
	meanwhile()
	for _, p := range processes {
		p.resumeLoan()
		p.signal(syscall.SIGCONT)
	}
}
