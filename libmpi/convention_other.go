//go:build !arm64 || !(darwin || appleabi)

package libmpi

const packedStack = false
