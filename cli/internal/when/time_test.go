package when

import "testing"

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
