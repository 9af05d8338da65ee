// Package platform stops the build, with a message, where mpigen cannot run.
//
// Calls into the library pass every argument as a 64-bit word, which matches
// the C calling convention of linux/amd64 and linux/arm64.
package platform
