//go:build ignore

// Render draws the output of "tmux capture-pane -e -p", from stdin, as a PNG on
// stdout. Its arguments are a monospaced font and its bold face. It is run by
// docs/view.sh, which supplies golang.org/x/image.
package main

import (
	"bufio"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"os"
	"slices"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/every/every/cli/internal/view/internal/cells"
)

// In pixels.
const fontSize, cellWidth, cellHeight, baseline, margin = 26.5, 16, 32, 25, 32

const background, foreground = 0x1b1e25, 0xd8dce4

var palette = [8]int32{background, 0xf0717b, 0x98c97a, 0xe8c477, 0x6cb0f0, 0xcf8ee8, 0x5cc6d0, foreground}

func main() {
	regular, bold := loadFace(os.Args[1]), loadFace(os.Args[2])
	var rows [][]cells.Cell
	var line cells.Line
	cols := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		line.Set(in.Text(), line.Pen)
		rows, cols = append(rows, slices.Clone(line.Cells)), max(cols, len(line.Cells))
	}
	picture := image.NewRGBA(image.Rect(0, 0, cols*cellWidth+2*margin, len(rows)*cellHeight+2*margin))
	fill(picture, picture.Rect, rgb(tcell.ColorDefault, background))
	for y, row := range rows {
		for x, cell := range row {
			face := regular
			if cell.Attrs&cells.Bold != 0 {
				face = bold
			}
			drawCell(picture, image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(margin+x*cellWidth, margin+y*cellHeight)), cell, face)
		}
	}
	check((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(os.Stdout, picture))
}

// drawCell draws blocks and braille itself, as terminals do.
func drawCell(picture *image.RGBA, box image.Rectangle, cell cells.Cell, face font.Face) {
	fg, bg := rgb(cell.Fg, foreground), rgb(cell.Bg, background)
	if cell.Attrs&cells.Reverse != 0 {
		fg, bg = bg, fg
	}
	if cell.Attrs&cells.Dim != 0 {
		fg = color.RGBA{fg.R/2 + bg.R/2, fg.G/2 + bg.G/2, fg.B/2 + bg.B/2, 0xff}
	}
	if cell.Text == "" {
		return
	}
	fill(picture, box, bg)
	switch r := []rune(cell.Text)[0]; {
	case r >= '▁' && r <= '█':
		box.Min.Y = box.Max.Y - int(r-'▁'+1)*cellHeight/8
		fill(picture, box, fg)
	case r >= '⠀' && r <= '⣿':
		for bit, dot := range []image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
			if r&(1<<bit) != 0 {
				fill(picture, image.Rect(2, 2, 6, 6).Add(box.Min).Add(dot.Mul(cellWidth/2)), fg)
			}
		}
	default:
		pen := font.Drawer{Dst: picture, Src: image.NewUniform(fg), Face: face, Dot: fixed.P(box.Min.X, box.Min.Y+baseline)}
		pen.DrawString(cell.Text)
	}
}

func rgb(c tcell.Color, otherwise int32) color.RGBA {
	hex := c.Hex()
	if !c.Valid() {
		hex = otherwise
	} else if !c.IsRGB() && c&0xff < 16 {
		hex = palette[c&7]
	}
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func fill(picture *image.RGBA, box image.Rectangle, c color.RGBA) {
	draw.Draw(picture, box, image.NewUniform(c), image.Point{}, draw.Src)
}

func loadFace(path string) font.Face {
	data, err := os.ReadFile(path)
	check(err)
	parsed, err := opentype.Parse(data)
	check(err)
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
	check(err)
	return face
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
