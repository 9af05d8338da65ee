//go:build arm64 && (darwin || appleabi)

package libmpi

// #cgo CFLAGS: -DMPIGEN_PACKED_STACK
import "C"

// packedStack says that an argument on the stack takes its own size, and not a word.
// The tag appleabi brings that to Linux, where it can be tested.
const packedStack = true
