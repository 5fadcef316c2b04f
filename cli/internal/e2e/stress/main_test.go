//go:build stress

// Package stress_test runs the real binary thousands of times, with signals and
// crashes at random moments. docs/stress.md has the method.
package stress_test

import (
	"flag"
	"testing"

	"github.com/every/every/cli/internal/testbed"
)

var seed = flag.Uint64("seed", 1, "the seed of all random choices")

func TestMain(m *testing.M) { testbed.Main(m) }
