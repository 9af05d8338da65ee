//go:build !linux

package hugepage

func available() bool { return false }

func collapse(_, _ uintptr) bool { return false }
