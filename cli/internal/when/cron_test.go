package when

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func calendarRows(t testing.TB) [][]string {
	return slices.Concat(rows(t, "cron.tsv"), rows(t, "expressions.tsv"), rows(t, "calendars.tsv"))
}

func TestCalendarTables(t *testing.T) {
	for _, row := range calendarRows(t) {
		c, err := ParseCalendar(row[0], zone(t, row[1]))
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

func TestIsPlainCron(t *testing.T) {
	for _, text := range []string{"*/90 * * * *", "0 0 0 1,l jan-jun *", "0 0 * * sat-sun", "0 0 * * 7-1/2", " @Daily "} {
		if !IsPlainCron(text) {
			t.Errorf("%q is not plain", text)
		}
	}
	for _, text := range []string{
		"0 0 ? * *", "0 0 * * 1#2", "0 0 * * 5L", "0 0 L-0 * *", "0 0 LW * *", "0 0 1W * *", "0 22-2 * * *", "0 0 * * fri-mon",
		"TZ=UTC @daily", "@every 5m", "day at 9am", "60 * * * *",
	} {
		if IsPlainCron(text) {
			t.Errorf("%q is plain", text)
		}
	}
}

func TestWideStepWarns(t *testing.T) {
	for expr, want := range map[string]string{
		"*/90 * * * *":    "only minute 0; for that interval, write: every 90m COMMAND",
		"*/120 * * * * *": "every 120s",
		"0 3/36 * * *":    "only hour 3; for that interval, write: every 36h",
		"0 0 */45 * *":    "every 45d",
		"0 0 * * */14":    "every 14d",
		"0 0 1 */24 *":    "every 730d",
		"*/60 */24 * * *": "",
		"*/45 * * * */7":  "",
	} {
		c, err := ParseCron(expr, time.UTC)
		switch {
		case err != nil:
			t.Error(err)
		case len(c.Warnings()) != min(len(want), 1):
			t.Errorf("%q has the warnings %v", expr, c.Warnings())
		case want != "":
			wantError(t, expr, c.Warnings()[0], want)
		}
	}
}

func TestParseEvery(t *testing.T) {
	for text, want := range map[string]time.Duration{"@every 1h30m": 90 * time.Minute, "TZ=UTC @EVERY\t2 hours": 2 * time.Hour, "@daily": 0, "5m": 0} {
		got, isEvery, err := ParseEvery(text)
		if got != want || isEvery != (want > 0) || err != nil {
			t.Errorf("%q = %v, %v, %v; want %v", text, got, isEvery, err, want)
		}
	}
	for text, want := range map[string]string{"@every": "needs a duration", "@every soon": `"soon"`, "TZ=Mars @every 5m": "unknown time zone"} {
		wantError(t, text, CheckSchedule(text, time.UTC), want)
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
	for i, row := range calendarRows(f) {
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
