package detach_test

import (
	"strings"
	"testing"
)

func TestDetachedCalendar(t *testing.T) {
	u := newUser(t)
	u.want(0, "", "100ms", "on", "mon-sun", "--count", "2", "--detach", "echo", "ran")
	u.want(0, "", "@every", "100ms", "--count", "2", "--detach", "echo", "ran")
	for _, id := range []string{"1", "2"} {
		u.ok("wait", id)
		if log := u.ok("logs", id); log != "ran\nran\n" {
			t.Errorf("job %s logged %q", id, log)
		}
	}

	const words = "every year on the 29th of February at 12:00"
	u.want(0, "29 Feb .* 12:00 JST", "TZ=Asia/Tokyo", "year", "on", "feb", "29", "at", "noon", "--detach", "true")
	if list := u.ok("list", "--json"); !strings.Contains(list, words) || !strings.Contains(list, "-02-29T12:00:00") {
		t.Errorf("the list is %s", list)
	}
}
