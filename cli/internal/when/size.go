package when

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// sizePrefixes are the prefixes of size units, each 1024 or 1000 times the last.
const sizePrefixes = "kmgt"

// ParseSize reads a number of bytes such as "1000", "64k" or "1.5MiB". As in
// head and dd, k and KiB are 1024 bytes and kB is 1000; likewise M, G and T.
func ParseSize(s string) (int64, error) {
	n, err := readSize(&scanner{src: s})
	if err != nil {
		return 0, invalid("size", s, err, "write a number of bytes, such as 1000, 64k or 16MiB")
	}
	return n, nil
}

func readSize(s *scanner) (int64, error) {
	if s.matches(0, "-") {
		return 0, errors.New("it cannot be negative")
	}
	start := s.peek(0)
	n, ok := s.decimal()
	if !ok {
		return 0, s.expected("a number")
	}
	unit, ok := sizeUnit(s.peek(0).text)
	if !ok {
		return 0, s.noUnit(start)
	}
	s.take()
	if s.peek(0).kind != end {
		return 0, fmt.Errorf("unexpected %s", s.quoteToken(s.peek(0)))
	}
	if unit == 1 && strings.Trim(n.fraction, "0") != "" {
		return 0, errors.New("it is not a whole number of bytes")
	}
	size, ok := n.scale(unit, math.MaxInt64)
	if !ok {
		return 0, errors.New("it is too large")
	}
	return size, nil
}

func sizeUnit(word string) (int64, bool) {
	switch word {
	case "", "b", "byte", "bytes":
		return 1, true
	}
	power := strings.IndexByte(sizePrefixes, word[0]) + 1
	switch word[1:] {
	case "", "i", "ib":
		return 1 << (10 * power), power > 0
	case "b":
		return int64(math.Pow10(3 * power)), power > 0
	}
	return 0, false
}

// FormatSize writes n bytes exactly, as [ParseSize] reads them: "16MiB", "1000B".
func FormatSize(n int64) string {
	unit := "B"
	for _, prefix := range strings.ToUpper(sizePrefixes) {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, string(prefix)+"iB"
	}
	return strconv.FormatInt(n, 10) + unit
}
