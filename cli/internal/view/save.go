package view

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/every/every/cli/internal/view/internal/text"
)

// save writes all of t, without styles, to a new file in dir.
func save(t *text.Text, dir string) action {
	return func(v *View) {
		v.saves.Go(func() {
			name, err := writeNew(filepath.Join(dir, time.Now().Format("every-20060102-150405")), t)
			v.post(func(m *model) {
				m.urgent = true
				if err != nil {
					m.warn("cannot save: " + err.Error())
				} else {
					m.say("saved " + name)
				}
			})
		})
	}
}

// writeNew never replaces a file: it adds a number to stem instead.
func writeNew(stem string, t *text.Text) (name string, err error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	name = stem + ".txt"
	file, err := os.OpenFile(name, flags, 0o666)
	for n := 2; errors.Is(err, fs.ErrExist); n++ {
		name = fmt.Sprintf("%s-%d.txt", stem, n)
		file, err = os.OpenFile(name, flags, 0o666)
	}
	if err != nil {
		return "", err
	}
	out := bufio.NewWriter(file)
	for line := range t.Plain {
		_, _ = out.WriteString(line) // Flush reports any failure
	}
	if err := out.Flush(); err != nil {
		file.Close()
		return "", err
	}
	return name, file.Close()
}
