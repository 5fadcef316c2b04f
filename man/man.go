// Package man holds the manual of every, so that the binary can show it.
package man

import "embed"

// Pages holds the roff source of each page, as every.SECTION.
//
//go:embed every.1 every.5
var Pages embed.FS
