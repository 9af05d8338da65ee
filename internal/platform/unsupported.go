//go:build !(linux || darwin) || android || ios || !(amd64 || arm64)

package platform

var _ int = "mpigen runs on Linux and macOS only, on amd64 and arm64"
