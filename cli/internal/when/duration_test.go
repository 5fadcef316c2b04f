package when

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for input, want := range map[string]time.Duration{
		"0": 0, "0s": 0, "2": 2 * time.Second, "010": 10 * time.Second, "2.": 2 * time.Second, " 2s\n": 2 * time.Second,
		".5": 500 * time.Millisecond, "500ms": 500 * time.Millisecond, "1.5s": 1500 * time.Millisecond,
		"5 min": 5 * time.Minute, "5M": 5 * time.Minute, "5\u00a0min": 5 * time.Minute, "2 Hours": 2 * time.Hour,
		"1h30m": 90 * time.Minute, "1h 30m": 90 * time.Minute, "1 hour, and 30 minutes": 90 * time.Minute, "1h.5h": 90 * time.Minute,
		"2d": 2 * day, "1w": week, "1.5d": 36 * time.Hour, "3us": 3000, "3µs": 3000, "7ns": 7,
		"36525d": century, "3155760000": century,
		// Floating point would miss these.
		"0.29": 290 * time.Millisecond, "4.35h": 261 * time.Minute, "3155759999.999999999": century - 1,
		// A wait is never shorter than asked.
		"0.0000000001": 1, "0." + strings.Repeat("9", 400): time.Second,
	} {
		if got, err := ParseDuration(input); got != want || err != nil {
			t.Errorf("%q = %v, %v; want %v", input, got, err, want)
		}
	}
}

func TestParseDurationRefuses(t *testing.T) {
	for input, want := range map[string]string{
		"":                       "it is empty",
		"-1s":                    "negative",
		"1h-5m":                  `"-" is not a number`,
		"NaN":                    `"NaN" is not a number`,
		"inf":                    `"inf" is not a number`,
		"s":                      `"s" is not a number`,
		".":                      `"." is not a number`,
		"0x10":                   `unknown unit "x"`,
		"1e3":                    `unknown unit "e"`,
		"5 Parsecs":              `unknown unit "Parsecs"`,
		"1h30":                   `"30" has no unit`,
		"1 2":                    `"1" has no unit`,
		"1.2.3":                  `unexpected "."`,
		"1:30":                   `unexpected ":"`,
		"1_000":                  `unexpected "_"`,
		"1,5s":                   "a comma in a number is ambiguous",
		"1h and":                 "a number is missing",
		"1 month":                `"month" has no fixed length`,
		"1y":                     `"y" has no fixed length`,
		"36525d1ns":              "over 100 years",
		"9223372036854775807":    "over 100 years",
		"18446744073709551617ns": "over 100 years",
		"5\x1b[2J":               `unexpected "\x1b"`,
	} {
		_, err := ParseDuration(input)
		wantError(t, input, err, want)
	}
}

func TestUnit(t *testing.T) {
	for word, want := range map[string]time.Duration{
		"minutes": time.Minute, "HOUR": time.Hour, "sec": time.Second, "w": week, "Day": day, "month": 0, "5m": 0, "": 0,
	} {
		if got, ok := Unit(word); got != want || ok != (want != 0) {
			t.Errorf("%q = %v, %v; want %v", word, got, ok, want)
		}
	}
}

func TestFormatDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0s", 1: "1ns", 1500: "1.5us", 500 * time.Millisecond: "500ms", 1500 * time.Millisecond: "1.5s",
		90 * time.Second: "1m30s", 90 * time.Minute: "1h30m", 2 * day: "2d", week + time.Second: "7d1s",
		-time.Minute: "-1m", math.MinInt64: "-106751d23h47m16.854775808s",
	} {
		if got := FormatDuration(d); got != want {
			t.Errorf("%v is %q, want %q", d, got, want)
		}
	}
}

func TestDurationsReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		want := time.Duration(rng.Int64N(int64(century)) >> rng.IntN(62))
		for _, text := range []string{FormatDuration(want), want.String()} {
			if got, err := ParseDuration(text); got != want || err != nil {
				t.Fatalf("%q = %v, %v; want %v", text, got, err, want)
			}
		}
		if got, err := ParseDuration(Roughly(want)); err != nil || (got-want).Abs() > want/20 {
			t.Fatalf("%v is roughly %q (%v)", want, Roughly(want), err)
		}
	}
}

func TestRoughly(t *testing.T) {
	for input, want := range map[string]string{
		"0": "0s", "12ns": "12ns", "456.7us": "457us", "999.9us": "1ms", "1.23ms": "1.2ms", "12.3ms": "12ms",
		"999.9ms": "1s", "1.24s": "1.2s", "9.96s": "10s", "42.4s": "42s", "59.6s": "1m", "200s": "3m 20s",
		"59m40s": "59m 40s", "59m59.6s": "1h", "22h39m59s": "22h 40m", "23h45m": "23h 45m", "23h59m40s": "1d",
		"52h10m": "2d 4h", "876600h": "36525d", "-90s": "-1m 30s",
	} {
		d, err := time.ParseDuration(input)
		if got := Roughly(d); got != want || err != nil {
			t.Errorf("%s is roughly %q (%v), want %q", input, got, err, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	now, loc := instant(t, wednesday), zone(t, "America/New_York")
	for d, want := range map[time.Duration]string{
		0:                             "Wed 10 Mar 2027 10:20 EST, now",
		30 * time.Second:              "Wed 10 Mar 2027 10:20:30 EST, in 30s",
		-5 * time.Minute:              "Wed 10 Mar 2027 10:15 EST, 5m ago",
		22*time.Hour + 40*time.Minute: "Thu 11 Mar 2027 09:00 EST, in 22h 40m",
		4 * day:                       "Sun 14 Mar 2027 11:20 EDT, in 4d",
	} {
		if got := Describe(now.Add(d).In(loc), now); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSizes(t *testing.T) {
	for input, want := range map[string]int64{
		"0": 0, "1000": 1000, "010": 10, "12 bytes": 12, "64k": 64 << 10, "64K": 64 << 10, "64kB": 64_000,
		"16MiB": 16 << 20, "16 mib": 16 << 20, "16Mi": 16 << 20, "16MB": 16_000_000, "1.5G": 3 << 29, "2T": 2 << 40,
		"9223372036854775807": math.MaxInt64,
	} {
		for _, text := range []string{input, FormatSize(want)} {
			if got, err := ParseSize(text); got != want || err != nil {
				t.Errorf("%q = %v, %v; want %v", text, got, err, want)
			}
		}
	}
	for input, want := range map[string]string{
		"": "a number is missing", "-1": "negative", "k": `"k" is not a number`, "0x10": `unknown unit "x"`,
		"1.5": "not a whole number", "1k2": `unexpected "2"`, "1,000": "ambiguous", "1kbit": `unknown unit "kbit"`,
		"9223372036854775808": "too large", "8388608T": "too large",
	} {
		_, err := ParseSize(input)
		wantError(t, input, err, want)
	}
	for n, want := range map[int64]string{0: "0B", 1000: "1000B", 1536 << 10: "1536KiB", 16 << 20: "16MiB", 1 << 50: "1024TiB"} {
		if got := FormatSize(n); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"2", ".5", "1h30m", "1 hour, and 5.25 min", "36525d", "3µs", "1,5s", "16MiB", "1.5kB"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if n, err := ParseSize(input); err != nil {
			checkError(t, err)
		} else if again, err := ParseSize(FormatSize(n)); again != n || err != nil {
			t.Fatalf("the size %q = %d, which reads back as %d, %v", input, n, again, err)
		}
		if d, err := ParseDuration(input); err != nil {
			checkError(t, err)
		} else if again, err := ParseDuration(FormatDuration(d)); again != d || err != nil {
			t.Fatalf("%q = %v, which reads back as %v, %v", input, d, again, err)
		}
	})
}
