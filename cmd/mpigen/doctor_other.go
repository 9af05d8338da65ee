//go:build !cgo || !(linux || darwin) || android || ios || !(amd64 || arm64)

package main

import (
	"errors"
	"io"
)

func runDoctor([]string, io.Writer, io.Writer) error {
	return errors.New("doctor loads the MPI library, so it needs a build of mpigen with cgo (CGO_ENABLED=1), on Linux or macOS")
}
