// Package platform stops the build, with a message, where mpigen cannot run.
//
// Calls into the library pass integers and pointers as 64-bit words, which matches
// the C calling conventions of Linux and macOS on amd64 and arm64.
package platform
