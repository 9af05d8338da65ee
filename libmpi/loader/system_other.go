//go:build !linux

package loader

// These need ELF and /proc. The rows that ask for them hold only on Linux.

func runExitHandlers() {}

func keepLauncherConnection() {}

func (*Library) matchThreadLevel(func(rank int) bool) {}

func exposeReleases() bool { return false }

func releasesMayExhaustMappings() bool { return false }
