package loader

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

// A registration cache learns from hooks in libc that memory was released. Go releases it with a raw
// madvise. But once that has failed, Go uses mmap for good, and a cgo program's mmap goes through libc.

// exposeReleases brings that about, and reports whether it is confirmed.
func exposeReleases() bool {
	const madvDontDump = 16
	// madvise fails on a locked page. The second page would not stop it, and so shows that the change lasts.
	for range 3 { // FreeOSMemory now and then passes over some memory
		if replacedOnRelease(syscall.Mlock) && replacedOnRelease(func(page []byte) error { return syscall.Madvise(page, madvDontDump) }) {
			return true
		}
	}
	return false
}

// replacedOnRelease marks a page of the heap, which gives it a mapping of its own, and makes Go release it.
// Only mmap removes the mark.
func replacedOnRelease(mark func(page []byte) error) bool {
	size := os.Getpagesize()
	object := make([]byte, max(64<<10, 4*size))
	offset := 2*size - int(uintptr(unsafe.Pointer(&object[0])))%size
	start := uintptr(unsafe.Pointer(&object[offset]))
	marked := func() bool {
		return strings.Contains(mappings(os.Getpid()), fmt.Sprintf("\n%08x-%08x ", start, start+uintptr(size)))
	}
	if mark(object[offset:][:size]) != nil || !marked() {
		return false
	}
	runtime.KeepAlive(object)
	debug.FreeOSMemory()
	return !marked()
}

// releasesMayExhaustMappings reports whether the kernel lets Go name each range that it releases with mmap.
// Ranges with different names do not merge, so a fragmented heap could reach the usual limit on mappings.
func releasesMayExhaustMappings() bool {
	const ample = 1_000_000
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit < ample && strings.Contains(mappings(os.Getpid()), "[anon: Go:")
}
