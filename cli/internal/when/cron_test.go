package when

import (
	"strings"
	"testing"
	"time"
)

func cronRows(t testing.TB) [][]string {
	return append(rows(t, "cron.tsv"), rows(t, "expressions.tsv")...)
}

func TestCronTables(t *testing.T) {
	for _, row := range cronRows(t) {
		c, err := ParseCron(row[0], zone(t, row[1]))
		at := instant(t, row[2])
		if err != nil || strings.HasPrefix(row[3], "error") {
			wantTime(t, row[0], at, err, row[3])
			continue
		}
		for want := range strings.FieldsSeq(row[3]) {
			at = c.Next(at)
			wantTime(t, row[0], at, nil, want)
		}
	}
}

func TestAlign(t *testing.T) {
	for _, c := range []struct {
		step              time.Duration
		zone, after, want string
	}{
		{15 * time.Minute, "UTC", "2027-03-10T10:15:00Z", "2027-03-10T10:30:00Z"},
		{250 * time.Millisecond, "UTC", "2027-03-10T10:15:00.3Z", "2027-03-10T10:15:00.5Z"},
		{time.Nanosecond, "UTC", "2027-03-10T10:15:00Z", "2027-03-10T10:15:00.000000001Z"},
		{time.Hour, "Asia/Kathmandu", "2027-03-10T10:15:00+05:45", "2027-03-10T11:00:00+05:45"},
		{time.Hour, "America/New_York", "2027-11-07T01:00:00-04:00", "2027-11-07T01:00:00-05:00"},
		{2 * time.Hour, "America/New_York", "2027-03-14T00:00:00-05:00", "2027-03-14T03:00:00-04:00"},
		{90 * time.Minute, "America/New_York", "2027-11-07T01:30:00-04:00", "2027-11-07T03:00:00-05:00"},
		{day, "America/Santiago", "2027-09-04T00:00:00-04:00", "2027-09-05T01:00:00-03:00"},
		{7 * time.Minute, "UTC", wednesday, "error: 7m does not divide a day"},
		{2 * day, "UTC", wednesday, "error: 2d does not divide a day"},
		{0, "UTC", wednesday, "error: 0s does not divide a day"},
	} {
		var got time.Time
		g, err := Align(c.step, zone(t, c.zone))
		if err == nil {
			got = g.Next(instant(t, c.after))
		}
		wantTime(t, c.step.String(), got, err, c.want)
	}
}

func FuzzCron(f *testing.F) {
	for i, row := range cronRows(f) {
		f.Add(row[0], uint32(i)*10_000_019)
	}
	start := instant(f, wednesday)
	zones := []*time.Location{zone(f, "America/New_York"), zone(f, "Australia/Lord_Howe"), zone(f, "America/Santiago")}
	f.Fuzz(func(t *testing.T, expr string, later uint32) {
		c, err := ParseCron(expr, zones[later%3])
		if err != nil {
			checkError(t, err)
			return
		}
		after := start.Add(time.Duration(later) * time.Second)
		next := c.Next(after)
		if !next.After(after) || !c.Next(next.Add(-1)).Equal(next) || !c.Next(after.Add(next.Sub(after)/2)).Equal(next) {
			t.Fatalf("%q after %v = %v, which is not the next firing of all the time between", expr, after, next)
		}
	})
}

func BenchmarkCron(b *testing.B) {
	now, loc := instant(b, wednesday), zone(b, "America/New_York")
	for name, expr := range map[string]string{"often": "*/15 9-17 * * mon-fri", "daily": "30 2 * * *", "rarest": "* 0 29 2 */7"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c, err := ParseCron(expr, loc)
				if err != nil {
					b.Fatal(err)
				}
				c.Next(now)
			}
		})
	}
}
