//go:build !linux && !darwin && !(freebsd && (amd64 || arm64))

package proc

import "errors"

// The process table is not read here, so stopping a run reaches only its group.

func listProcesses() ([]processInfo, error) { return nil, errors.ErrUnsupported }

func readProcess(int) (processInfo, error) { return processInfo{}, errors.ErrUnsupported }

func programName(int) string { return "" }
