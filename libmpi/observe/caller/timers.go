//go:build !go1.27 && !goexperiment.staticlockranking

package caller

import (
	"runtime"
	"strings"
	"time"
	"unsafe"
)

// These mirror the start of the runtime's types, as of Go 1.26.
type (
	runtimeTimer struct {
		_      uintptr
		_, _   uint8
		isChan bool
		_      bool
		_, _   uint32
		when   int64
		_      int64
		f      uintptr
		_      uintptr
		// function is the argument, which for AfterFunc points to the code to run.
		function *uintptr
		_        uintptr
		heap     *timerHeap
	}
	timerHeap struct {
		_       uintptr
		entries []struct {
			timer *runtimeTimer
			_     int64
		}
	}
)

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// armedTimers reports whether a function of [time.AfterFunc] is still to run, as at a context's
// deadline, and whether a goroutine waits for a timer's channel. No stack shows either. One timer does not count.
//
//go:nocheckptr
//go:norace
func armedTimers(except *time.Timer) (funcs, channels, known bool) {
	// With one processor there is one heap of timers, and a timer of our own leads to it.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	probe := time.AfterFunc(time.Hour, func() {})
	defer probe.Stop()
	ours := within(probe)
	procPin()
	defer procUnpin()
	for _, entry := range ours.heap.entries {
		switch t := entry.timer; {
		case t == ours:
			known = true
		case t.when == 0, except != nil && t == within(except):
		case t.isChan:
			channels = true
		case t.f == ours.f:
			funcs = funcs || !isRunTimes(*t.function)
		}
	}
	return funcs, channels, known
}

//go:nocheckptr
func within(t *time.Timer) *runtimeTimer {
	return &(*struct {
		time.Timer
		timer runtimeTimer
	})(unsafe.Pointer(t)).timer
}

// isRunTimes reports whether a timer's function is one of our run time's, which post no message.
func isRunTimes(code uintptr) bool {
	f, _ := runtime.CallersFrames([]uintptr{code + 1}).Next()
	return strings.HasPrefix(f.Function, module+"libmpi") && roleOf(f) != user
}
