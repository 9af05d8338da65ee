// Package conventions tests calls in the convention of Apple's arm64, which packs the arguments
// on the stack. Callees that clang compiles in that convention run under qemu, on Linux.
package conventions
