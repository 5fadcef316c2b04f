package ipc

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/every/every/cli/internal/folder"
)

// A WakeFIFO is a FIFO of one process's own, through which others wake it.
type WakeFIFO struct {
	// Woken gives what was written. Writes that come while it is full are dropped.
	Woken <-chan []byte

	dir  folder.Folder
	name string
	fifo *os.File
}

// wakePrefix begins the name of each WakeFIFO, in every release.
const wakePrefix = "bell."

// NewWakeFIFO makes a FIFO in dir. It gets its name only once it is open, since
// one that nobody has open is taken to be a dead process's.
func NewWakeFIFO(dir folder.Folder) (*WakeFIFO, error) {
	token := strconv.FormatUint(rand.Uint64(), 36)
	draft, name := "."+token, wakePrefix+token
	fifo, err := dir.OpenFIFO(draft)
	if err != nil {
		return nil, err
	}
	if err := dir.Rename(draft, name); err != nil {
		fifo.Close()
		return nil, err
	}
	woken := make(chan []byte, 1)
	go func() {
		buf := make([]byte, 1024)
		for {
			n, err := fifo.Read(buf)
			if err != nil {
				return
			}
			select {
			case woken <- bytes.Clone(buf[:n]):
			default:
			}
		}
	}()
	return &WakeFIFO{Woken: woken, dir: dir, name: name, fifo: fifo}, nil
}

// Close removes the FIFO.
func (w *WakeFIFO) Close() {
	_ = w.dir.Remove(w.name) // or else the next WakeAll will
	w.fifo.Close()
}

// WakeAll wakes every process that has a [WakeFIFO] in dir.
func WakeAll(dir folder.Folder) { sendToAll(dir, "\n") }

// sendToAll writes text to each WakeFIFO in dir, and removes those of the dead.
func sendToAll(dir folder.Folder, text string) {
	names, _ := dir.Names()
	for _, name := range names {
		if strings.HasPrefix(name, wakePrefix) && errors.Is(dir.Send(name, text), syscall.ENXIO) {
			_ = dir.Remove(name)
		}
	}
}
