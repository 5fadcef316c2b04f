package session

import (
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
		if mistakesPTY([]string{line}) != want || mistakesPTY(strings.Fields(line)) != want {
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
