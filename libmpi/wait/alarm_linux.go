package wait

import (
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// alarm is a timer of the kernel's that Go's scheduler listens to. Nothing reads it.
var alarm = sync.OnceValues(func() (uintptr, *os.File) {
	const monotonic = 1
	fd, _, errno := syscall.RawSyscall(syscall.SYS_TIMERFD_CREATE, monotonic, syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errno != 0 {
		return 0, nil
	}
	return fd, os.NewFile(fd, "alarm")
})

// setAlarm makes a timer that has just been set for d fire on time. An idle Go program
// sleeps in whole milliseconds, and two ranks that were that late for each other's
// messages would go on falling asleep in turn.
func setAlarm(d time.Duration) {
	if fd, file := alarm(); file != nil && d < time.Millisecond {
		setting := struct{ interval, first syscall.Timespec }{first: syscall.NsecToTimespec(int64(d))}
		_, _, _ = syscall.RawSyscall6(syscall.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	}
}
