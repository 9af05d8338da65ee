//go:build !linux || android || !(amd64 || arm64)

package platform

var _ int = "mpigen runs on linux/amd64 and linux/arm64 only"
