//go:build !linux

package launcher

const fionread = 0x4004667f // as on macOS and the BSDs
