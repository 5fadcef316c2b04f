//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A client runs the commands of a tool that keeps jobs, in a state folder of its
// own. After a failure in setUp it does nothing, and keeps the error in err.
type client struct {
	name, path string
	dir        string
	env        []string
	err        error
}

// newClient makes the folder, which lasts until the trial ends.
func (b *bench) newClient(name string) *client {
	c := &client{name: name, path: b.paths[name]}
	c.dir, c.err = os.MkdirTemp(b.dir, "state-")
	b.cleanUps = append(b.cleanUps, func() { _ = os.RemoveAll(c.dir) })
	return c
}

// every returns a client of "every" or "old". Its keeper ends when the folder goes.
func (b *bench) every(name string) *client {
	c := b.newClient(name)
	c.env = append(os.Environ(), "EVERY_STATE_DIR="+c.dir)
	return c
}

// releases returns a client of every, and one of the earlier release if there is one.
func (b *bench) releases() []*client {
	if b.paths["old"] == "" {
		return []*client{b.every("every")}
	}
	return []*client{b.every("every"), b.every("old")}
}

// pueue starts a daemon with a configuration and a socket of its own.
func (b *bench) pueue() *client {
	c := b.newClient("pueue")
	if c.err != nil {
		return c
	}
	config := filepath.Join(c.dir, "pueue.yml")
	c.env = append(os.Environ(), "PUEUE_CONFIG_PATH="+config)
	c.err = os.WriteFile(config, fmt.Appendf(nil, "shared:\n  pueue_directory: %q\n  runtime_directory: %[1]q\n  use_unix_socket: true\n", c.dir), 0o600)
	if c.err != nil {
		return c
	}
	daemon := exec.Command(b.paths["pueued"])
	daemon.Env = c.env
	c.err = daemon.Start()
	if c.err != nil {
		return c
	}
	b.cleanUps = append(b.cleanUps, func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
	})
	for range 200 {
		time.Sleep(50 * time.Millisecond)
		if _, err := c.run("status"); err == nil {
			return c
		}
	}
	c.setUp("status") // for its error
	return c
}

func (c *client) run(args ...string) (string, error) {
	if c.err != nil {
		return "", c.err
	}
	cmd := exec.Command(c.path, args...)
	cmd.Env = c.env
	out, err := output(cmd)
	return strings.TrimSpace(out), err
}

// setUp runs a command that is not measured.
func (c *client) setUp(args ...string) (out string) {
	out, c.err = c.run(args...)
	return out
}

// finishJob stores a job, and returns its id when it has ended.
func (c *client) finishJob(args ...string) (id string) {
	id = c.setUp(append([]string{"--detach"}, args...)...)
	c.setUp("wait", id)
	return id
}

// timed returns the subject that measures a command, in milliseconds.
func (c *client) timed(name string, args ...string) subject {
	return subject{name, func() ([]float64, error) {
		start := time.Now()
		_, err := c.run(args...)
		return []float64{millis(time.Since(start))}, err
	}}
}
