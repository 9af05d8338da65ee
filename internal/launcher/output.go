package launcher

import (
	"syscall"
	"time"
	"unsafe"
)

// AwaitOutput waits, briefly, until the launcher has read what this process has
// printed. On MPI_Abort, MPICH's launcher drops what is still in the pipes.
func AwaitOutput() {
	await(time.Second, func() bool { return unread(syscall.Stdout)+unread(syscall.Stderr) == 0 })
}

// unread returns the number of bytes in a pipe, or 0 for any other file.
func unread(fd int) (n int32) {
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) == nil && stat.Mode&syscall.S_IFMT == syscall.S_IFIFO {
		_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), fionread, uintptr(unsafe.Pointer(&n)))
	}
	return n
}
