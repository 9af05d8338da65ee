//go:build !amd64 && !arm64

package caller

import "unsafe"

// registers lets the build go on to package platform, which says what is supported.
func registers() (frame, record unsafe.Pointer) { return nil, nil }
