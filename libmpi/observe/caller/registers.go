//go:build amd64 || arm64

package caller

import "unsafe"

// registers returns the caller's frame pointer, and the runtime's record of its goroutine.
func registers() (frame, record unsafe.Pointer)
