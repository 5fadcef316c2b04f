package main

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed Bench.java
var javaSource []byte

// A jvm is Bench.java, kept running between rounds so that its code is warm.
type jvm struct {
	dir string
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// startJava returns an error that is exec.ErrNotFound if there is no java.
func startJava() (_ *jvm, err error) {
	dir, err := os.MkdirTemp("", "queue-bench")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(dir)
		}
	}()
	source := filepath.Join(dir, "Bench.java")
	if err := os.WriteFile(source, javaSource, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command("java", source)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &jvm{dir, cmd, in, bufio.NewReader(out)}, cmd.Start()
}

func (j *jvm) round(n, repeats int) (s score, err error) {
	if _, err = fmt.Fprintln(j.in, n, repeats); err == nil {
		_, err = fmt.Fscanln(j.out, &s[schedule], &s[cancel], &s[run], &s[drain], &s[size])
	}
	return s, err
}

func (j *jvm) close() error { return errors.Join(j.in.Close(), j.cmd.Wait(), os.RemoveAll(j.dir)) }
