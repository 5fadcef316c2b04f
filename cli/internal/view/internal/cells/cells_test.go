package cells

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"
)

var shown = []struct{ raw, want string }{
	{"plain", "plain"},
	{"a\tb\tc", "a       b       c"},
	{"日本\tx", "日本    x"},
	{"abcdefghij\r\tX", "abcdefghXj"},
	{"10%\r100%", "100%"},
	{"downloading\rdone", "doneloading"},
	{"downloading\rdone\x1b[K", "done"},
	{"downloading\x1b[2K\rdone", "done"},
	{"abcdef\b\b\b\x1b[1K", "    ef"},
	{"dos\r", "dos"},
	{"\b\bab\bc", "ac"},
	{"日本\rx", "x 本"},
	{"日本\bx", "日 x"},
	{"日本\b\x1b[K", "日 "},
	{"e\u0301\rx", "x"},
	{"e\x1b[1m\u0301", "e\u0301"},
	{"\u0301a\u202eb", "ab"},
	{"👩‍👩‍👧 🇩🇪", "👩‍👩‍👧 🇩🇪"},
	{"a\xffb\xe6\x97", "a\ufffdb\ufffd\ufffd"},
	{"a\x00\a\x0e\x7f\u009bb", "ab"},
	{"a\x1b]0;title\ab", "ab"},
	{"a\x1b]52;c;aGk=\x1b\\b", "ab"},
	{"a\x1bPq#0\x1b\\b\x1b_G\x1b\\c\x1bkname\x1b\\d", "abcd"},
	{"a\x1b[2J\x1b[H\x1b[5;5H\x1b[?1049h\x1b[6n\x1b[3Db", "ab"},
	{"a\x1b(B\x1b7\x1bcb", "ab"},
	{"a\x1b]0;never ended", "a"},
	{"a\x1b]0;cut short\x1b[1mb", "ab"},
	{"a\x1b[12", "a"},
	{"a\x1b", "a"},
}

func TestVisibleText(t *testing.T) {
	for _, c := range shown {
		if got := Plain(c.raw); got != c.want {
			t.Errorf("%q shows as %q, want %q", c.raw, got, c.want)
		}
	}
}

var styled = map[string]Style{
	"\x1b[1;3;4;31;102m":             {Fg: tcell.PaletteColor(1), Bg: tcell.PaletteColor(10), Attrs: Bold | Italic | Underline},
	"\x1b[38;5;208;7m":               {Fg: tcell.PaletteColor(208), Attrs: Reverse},
	"\x1b[48;2;1;2;3;9m":             {Bg: tcell.NewRGBColor(1, 2, 3), Attrs: Strike},
	"\x1b[38:2::1:2:3;48:5:9m":       {Fg: tcell.NewRGBColor(1, 2, 3), Bg: tcell.PaletteColor(9)},
	"\x1b[38:2:1:2:3m":               {Fg: tcell.NewRGBColor(1, 2, 3)},
	"\x1b[58;2;1;2;3;4:3m":           {Attrs: Underline},
	"\x1b[4m\x1b[4:0m":               {},
	"\x1b[1;2;31;41m\x1b[22;39;49m":  {},
	"\x1b[1;31m\x1b[m":               {},
	"\x1b[31m\x1b[;1m":               {Attrs: Bold},
	"\x1b[38;5;999m\x1b[>4;2m":       {},
	"\x1b]8;id=1;file:///a\a\x1b[0m": {Link: "file:///a"},
	"\x1b]8;;x:\u009c$<9>\x1b\\":     {Link: "x:%C2%9C$%3C9>"},
	"\x1b]8;;x:\a\x1b]8;;\a":         {},
	"\x1b]0;unended\n\x1b[32m":       {Fg: tcell.PaletteColor(2)},
}

func TestStyles(t *testing.T) {
	for raw, want := range styled {
		var line Line
		line.Set(raw+"x", Style{})
		if line.Cells[0].Style != want {
			t.Errorf("%q gives %+v, want %+v", raw, line.Cells[0].Style, want)
		}
	}
}

func TestOverlongLinkIsDropped(t *testing.T) {
	if got := (Style{}).After("\x1b]8;;" + strings.Repeat("é", maxLink/4) + "\a"); got.Link != "" {
		t.Errorf("a link of %d bytes", len(got.Link))
	}
}

func TestErasingFillsWithTheBackground(t *testing.T) {
	var line Line
	line.Set("\x1b[44mtitle\x1b[K\x1b[m", Style{})
	if line.Fill != tcell.PaletteColor(4) {
		t.Errorf("fill is %v", line.Fill)
	}
}

func TestWideCharactersAreNeverHalved(t *testing.T) {
	var line Line
	line.Set("a日本語", Style{})
	if got := line.Wrap(nil, 4); !slices.Equal(got, []int{0, 3}) {
		t.Errorf("rows start at %v", got)
	}
	row := make([]Cell, 4)
	Copy(row, line.Cells, 2)
	if Text(row) != " 本 " {
		t.Errorf("columns 2 to 5 are %q", Text(row))
	}
}

func TestLabelSpellsOutControls(t *testing.T) {
	if got := Text(Label("a\n\x1b[31m\u202eé\xff", Style{})); got != `a\n\x1b[31m\u202e`+"é\ufffd" {
		t.Errorf("got %q", got)
	}
}

func FuzzLine(f *testing.F) {
	for _, c := range shown {
		f.Add(c.raw, uint8(3))
	}
	for raw := range styled {
		f.Add(raw+"text", uint8(80))
	}
	f.Fuzz(func(t *testing.T, raw string, cols uint8) {
		var line Line
		line.Set(raw, Style{})
		checkRow(t, line.Cells)
		checkRow(t, Label(raw, Style{}))
		if got, want := Plain(raw), Text(line.Cells); got != want {
			t.Errorf("Plain gives %q, but the cells say %q", got, want)
		}
		if got := (Style{}).After(raw); got != line.Pen {
			t.Errorf("After gives %+v, but the pen is %+v", got, line.Pen)
		}
		if got := (Style{}).After(Encode(line.Cells)); got != (Style{}) {
			t.Errorf("Encode leaves %+v in force", got)
		}
		if got := (Style{}).After(strings.Split(Encode([]Cell{{"\x00", line.Pen}}), "\x00")[0]); got != line.Pen {
			t.Errorf("Encode turns %+v into %+v", line.Pen, got)
		}
		row := make([]Cell, int(cols)+1)
		for _, start := range line.Wrap(nil, len(row)) {
			Clear(row)
			Copy(row, line.Cells, start)
			checkRow(t, row)
		}
	})
}

// checkRow holds each character to the columns that tcell will give it, and
// lets nothing through that a terminal would act on.
func checkRow(t *testing.T, row []Cell) {
	t.Helper()
	for x := 0; x < len(row); {
		cell := row[x]
		if all := cell.Text + cell.Link; !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) || len(cell.Text) > maxCluster {
			t.Fatalf("column %d is %+v", x, cell)
		}
		end := x + 1
		for end < len(row) && row[end].Text == "" {
			end++
		}
		if _, rest, width, _ := uniseg.FirstGraphemeClusterInString(cell.Text, -1); rest != "" || width != end-x {
			t.Fatalf("%q has columns %d to %d", cell.Text, x, end)
		}
		x = end
	}
}

func TestSetStartAgreesWithSet(t *testing.T) {
	pieces := []string{"a", "bc", "日", "e\u0301", "\t", "\x1b[31m", "\x1b[m", "\x1b[K", "\x1b[2K", "\r", "\b"}
	rng := rand.New(rand.NewPCG(8, 8))
	var whole, start Line
	for range 5000 {
		raw, kinds, columns := "", 1+rng.IntN(len(pieces)), rng.IntN(20)
		for range rng.IntN(30) {
			raw += pieces[rng.IntN(kinds)]
		}
		whole.Set(raw, Style{})
		start.SetStart(raw, Style{}, columns)
		n := min(columns, len(whole.Cells))
		if len(start.Cells) < n || !slices.Equal(start.Cells[:n], whole.Cells[:n]) || start.Pen != whole.Pen {
			t.Fatalf("%d columns of %q are %q", columns, raw, Text(start.Cells))
		}
	}
}
