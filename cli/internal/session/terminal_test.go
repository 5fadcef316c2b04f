package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhichCommandsMistakeAPseudoTerminal(t *testing.T) {
	for line, want := range map[string]bool{
		"sudo iptables -L":              true,
		"date;/usr/bin/sudo ls|head":    true,
		`echo "$(sudo id)"`:             true,
		"bash -ic ll":                   true,
		"bash --rcfile ./rc -i -c ll":   true,
		"/bin/bash -o pipefail -lic ll": true,
		"bash -c 'grep -i x y'":         false,
		"bash --noprofile script -i":    false,
		"cat /etc/sudoers":              false,
		"ls -i":                         false,
	} {
		if mistakesPTY([]string{line}, "") != want || mistakesPTY(strings.Fields(line), "") != want {
			t.Errorf("%s: want %t", line, want)
		}
	}
}

func TestWhichScriptsMistakeAPseudoTerminal(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("HOME", dir)
	for name, content := range map[string]string{
		"rules": "#!/bin/sh\nsudo iptables -L\n",
		"bare":  "date\nbash -ic ll",
		"plain": "#!/bin/sh\n  # needs no sudo\nls\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]bool{
		"rules": true, "./rules | head": true, "~/rules": true, dir + "/rules": true, "sh bare": true, ". ./bare": true,
		"./plain": false, "cat ./bare": false, "sh missing": false, "ls ./": false, "sh /dev/zero": false,
	} {
		if mistakesPTY([]string{line}, dir) != want {
			t.Errorf("%s: want %t", line, want)
		}
	}
}

func TestEchoIsEditedAsOnATerminal(t *testing.T) {
	for echo, want := range map[string]string{"abc": "abc", "abé\b \bc": "abc", "\b \b": "", "one\r\ntw": "tw"} {
		if got := string(appendEcho(nil, []byte(echo))); got != want {
			t.Errorf("%q shows as %q, want %q", echo, got, want)
		}
	}
}
