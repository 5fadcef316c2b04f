package when

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// offsets gives a zone's offsets in January and July.
func offsets(loc *time.Location) string {
	return time.Date(2027, 1, 15, 0, 0, 0, 0, loc).Format("-07:00 ") + time.Date(2027, 7, 15, 0, 0, 0, 0, loc).Format("-07:00")
}

func TestLoadZone(t *testing.T) {
	for name, want := range map[string]string{
		"UTC": "+00:00 +00:00", "utc": "+00:00 +00:00", "Europe/Berlin": "+01:00 +02:00",
		"america/new york": "-05:00 -04:00", "Etc/GMT+5": "-05:00 -05:00",
	} {
		if loc, err := LoadZone(name); err != nil || offsets(loc) != want {
			t.Errorf("%q = %v, %v; want offsets %s", name, loc, err, want)
		}
	}
	for name, want := range map[string]string{
		"":             `unknown time zone ""`,
		"Mars/Olympus": `unknown time zone "Mars/Olympus"`,
		"Europe":       "such as UTC",
		"UTC+2":        "such as UTC",
		"tokyo":        "did you mean Asia/Tokyo?",
		"US/New_York":  "did you mean America/New_York?",
	} {
		_, err := LoadZone(name)
		wantError(t, name, err, want)
	}
}

func TestDefaultZone(t *testing.T) {
	if loc, err := DefaultZone("", false); loc != time.Local || err != nil {
		t.Errorf("with TZ unset: %v, %v", loc, err)
	}
	dir := t.TempDir()
	for name, data := range map[string]string{
		"zone": "TZif" + strings.Repeat("\x00", 32) + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x0e\x10\x00\x00CET\x00",
		"text": "Europe/Berlin\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for tz, want := range map[string]string{
		"":                           "+00:00 +00:00",
		":":                          "+00:00 +00:00",
		"UTC0":                       "+00:00 +00:00",
		"UTC+2":                      "-02:00 -02:00",
		":Europe/Berlin":             "+01:00 +02:00",
		"EST5EDT":                    "-05:00 -04:00",
		"CET-1CEST,M3.5.0,M10.5.0/3": "+01:00 +02:00",
		"NZST-12NZDT,M9.5.0,M4.1.0":  "+13:00 +12:00",
		"<+0545>-5:45":               "+05:45 +05:45",
		":" + dir + "/zone":          "+01:00 +01:00",
		dir + "/zoneinfo/Asia/Tokyo": "+09:00 +09:00",
	} {
		loc, err := DefaultZone(tz, true)
		if err != nil || offsets(loc) != want || offsets(zone(t, loc.String())) != want {
			t.Errorf("%q = %v, %v; want offsets %s, and the same again from its name", tz, loc, err, want)
		}
	}
	for tz, want := range map[string]string{
		"Europe/Berln":     "unknown time zone",
		"Europe/Berlin2":   "unknown time zone",
		"CET-1CEST,M3.5.0": "unknown time zone",
		"XYZ-99":           "unknown time zone",
		"\x1b[2J0":         "unknown time zone",
		dir:                "not a zone file",
		dir + "/text":      "malformed",
		dir + "/none\n":    "no such file",
	} {
		_, err := DefaultZone(tz, true)
		wantError(t, tz, err, want)
	}
}
