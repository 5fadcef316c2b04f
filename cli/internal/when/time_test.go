package when

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const wednesday = "2027-03-10T10:20:00-05:00"

func TestTimeTable(t *testing.T) {
	now, loc := instant(t, wednesday), zone(t, "America/New_York")
	for _, row := range rows(t, "times.tsv") {
		parse := ParseTime
		if row[0] == "stamp" {
			parse = ParseStamp
		}
		got, err := parse(row[1], now, loc)
		wantTime(t, row[1], got, err, row[2])
	}
}

func TestPhrases(t *testing.T) {
	now, loc := instant(t, wednesday), zone(t, "America/New_York")
	for _, row := range rows(t, "phrases.tsv") {
		got, err := ParseTime(row[0], now, loc)
		wantTime(t, row[0], got, err, row[1])
	}
}

func TestTimeAtAwkwardMoments(t *testing.T) {
	const newYork = "America/New_York"
	for _, moment := range []struct {
		name, zone, now string
		want            map[string]string
	}{
		{"in mid-minute", newYork, "2027-03-10T10:20:35.5-05:00", map[string]string{
			"now":             "2027-03-10T10:20:35.5-05:00",
			"today":           "2027-03-10T10:20:35.5-05:00",
			"now + 5 minutes": "2027-03-10T10:25:35.5-05:00",
			"next minute":     "2027-03-10T10:21:35.5-05:00",
			"tomorrow":        "2027-03-11T10:20:35.5-05:00",
			"10:20 today":     "2027-03-10T10:20:35.5-05:00",
			"10:20:35 today":  "2027-03-10T10:20:35.5-05:00",
			"mar 10":          "2027-03-10T10:20:35.5-05:00",
			"mar 9 + 1 day":   "2027-03-10T10:20:35.5-05:00",
			"10:20":           "2027-03-11T10:20:00-05:00",
			"10:20:40":        "2027-03-10T10:20:40-05:00",
			"friday":          "2027-03-12T10:20:00-05:00",
			"jul 31":          "2027-07-31T10:20:00-04:00",
			"10:20:34 today":  "error: in the past",
			"10:19 today":     "error: in the past",
			"now - 1 ms":      "error: in the past",
		}},
		{"in a repeated hour, the second time", newYork, "2027-11-07T01:10:00-05:00", map[string]string{
			"now":          "2027-11-07T01:10:00-05:00",
			"today":        "2027-11-07T01:10:00-05:00",
			"nov 7":        "2027-11-07T01:10:00-05:00",
			"now + 0 days": "2027-11-07T01:10:00-05:00",
			"in 5 min":     "2027-11-07T01:15:00-05:00",
			"1:30":         "2027-11-08T01:30:00-05:00",
			"2:00":         "2027-11-07T02:00:00-05:00",
		}},
		{"before a skipped hour", "Europe/Berlin", "2027-03-27T02:30:00+01:00", map[string]string{
			"tomorrow":         "2027-03-28T03:00:00+02:00",
			"2:15":             "2027-03-28T03:00:00+02:00",
			"tomorrow + 1 day": "2027-03-29T02:30:00+02:00",
		}},
		{"before a skipped midnight", "America/Santiago", "2027-09-04T12:00:00-04:00", map[string]string{
			"midnight": "2027-09-05T01:00:00-03:00",
			"24:00":    "2027-09-05T01:00:00-03:00",
		}},
		{"when UTC is a day ahead", newYork, "2027-12-31T23:58:00-05:00", map[string]string{
			"5:00 utc":             "2028-01-01T00:00:00-05:00",
			"4:00 utc":             "2028-01-01T23:00:00-05:00",
			"17:00 utc tomorrow":   "2028-01-01T12:00:00-05:00",
			"17:00 utc + 13 hours": "2028-01-01T01:00:00-05:00",
			"midnight - 5 minutes": "2028-01-01T23:55:00-05:00",
			"jan 1":                "2028-01-01T23:58:00-05:00",
		}},
		{"when UTC is a day behind", "Asia/Tokyo", "2027-03-11T08:00:00+09:00", map[string]string{
			"23:30 utc": "2027-03-11T08:30:00+09:00",
		}},
		{"after a leap day", "UTC", "2028-03-01T00:00:00Z", map[string]string{
			"feb 29": "error: February 2029 has 28 days",
		}},
	} {
		t.Run(moment.name, func(t *testing.T) {
			now, loc := instant(t, moment.now), zone(t, moment.zone)
			for input, want := range moment.want {
				got, err := ParseTime(input, now, loc)
				wantTime(t, input, got, err, want)
			}
		})
	}
}

func TestTimeFollowsTheWallClock(t *testing.T) {
	got, err := ParseTime("in 5 minutes", time.Now(), time.UTC)
	if err != nil || strings.Contains(got.String(), "m=") {
		t.Errorf("got %v, %v; want a time with no monotonic reading", got, err)
	}
}

func TestTimeReadsCommonLayouts(t *testing.T) {
	now, loc := instant(t, wednesday), zone(t, "Asia/Kolkata")
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		want := now.Add(time.Duration(rng.IntN(40*365*24*60)) * time.Minute).In(loc)
		for _, layout := range []string{
			time.RFC3339, time.ANSIC, time.DateTime, time.RFC1123Z, time.RFC822Z, "20060102T150405Z0700",
			"3:04pm January 2, 2006", "Monday, 2 January 2006 at 3:04 PM", "1504 1/2/06", "2.1.2006 15:04", "15:04 010206",
		} {
			got, err := ParseTime(want.Format(layout), now, loc)
			wantTime(t, want.Format(layout), got, err, want.Format(time.RFC3339))
		}
	}
}

func TestTimeRefusesJunk(t *testing.T) {
	for input, want := range map[string]string{
		"":                                    "it is empty",
		" \t":                                 "it is empty",
		"noon \x1b[2J":                        `unexpected "\x1b"`,
		"\xff":                                `unexpected "\xff"`,
		strings.Repeat("next", 1<<16):         "unknown word",
		"now" + strings.Repeat("+100y", 1000): "over 100 steps",
	} {
		_, err := ParseTime(input, instant(t, wednesday), time.UTC)
		wantError(t, input, err, want)
	}
}

func TestStamp(t *testing.T) {
	now, loc := instant(t, wednesday), zone(t, "America/New_York")
	for input, want := range map[string]string{
		"01011200":        "2027-01-01T12:00:00-05:00",
		"6901011200":      "1969-01-01T12:00:00-05:00",
		"0001011200":      "2000-01-01T12:00:00-05:00",
		"202711070130":    "2027-11-07T01:30:00-04:00",
		"13011200":        "error: there is no month 13",
		"03102400":        "error: there is no hour 24",
		"03101260":        "error: there is no minute 60",
		"202703101700.60": "error: there is no second 60",
		"222703101700":    "error: over 100 years ahead",
		"0310 1700":       "error: not digits",
		"":                "error: not digits",
	} {
		got, err := ParseStamp(input, now, loc)
		wantTime(t, input, got, err, want)
	}
}

func FuzzTime(f *testing.F) {
	for _, row := range rows(f, "times.tsv") {
		f.Add(row[1], uint32(0))
	}
	for i, row := range rows(f, "phrases.tsv") {
		f.Add(row[0], uint32(i)*100_003)
	}
	start, loc := instant(f, wednesday), zone(f, "America/New_York")
	f.Fuzz(func(t *testing.T, input string, later uint32) {
		now := start.Add(time.Duration(later) * time.Second / 4)
		if _, err := ParseStamp(input, now, loc); err != nil {
			checkError(t, err)
		}
		got, err := ParseTime(input, now, loc)
		if err != nil {
			checkError(t, err)
			return
		}
		if got.Before(now) || got.Sub(now) > century+2*day || got.Location() != loc {
			t.Fatalf("%q at %v = %v", input, now, got)
		}
		text := got.Format(time.RFC3339Nano)
		again, err := ParseTime(text, now, loc)
		wantTime(t, text, again, err, text)
	})
}
