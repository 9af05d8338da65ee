//go:build (linux || darwin) && !android && !ios && (amd64 || arm64) && !cgo

package platform

var _ int = "mpigen needs cgo: install a C compiler and set CGO_ENABLED=1"
