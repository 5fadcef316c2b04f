//go:build !linux || portable

package folder

import "os"

func syncData(file *os.File) error { return file.Sync() }
