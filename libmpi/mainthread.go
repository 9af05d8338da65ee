package libmpi

import (
	"bytes"
	"runtime"
)

// mainThread takes work for the thread that initialized MPI. It is nil if that thread is the program's own.
var mainThread chan func()

// startOnMainThread runs the start of MPI on the thread that is to be MPI's main one. That is the caller's
// if it has locked one, where it may have chosen a GPU. Any other goroutine may move before Finalize,
// so it gets a thread that does nothing else.
func startOnMainThread(start func() bool) bool {
	if mainThread == nil && !lockedToThread() {
		mainThread = make(chan func())
		go func() {
			runtime.LockOSThread()
			for work := range mainThread {
				work()
			}
		}()
	}
	return onMainThread(start)
}

func onMainThread(work func() bool) bool {
	if mainThread == nil {
		return work()
	}
	result := make(chan bool)
	mainThread <- func() { result <- work() }
	return <-result
}

// lockedToThread reads the heading of the goroutine's stack trace, which is the only place where Go says so.
func lockedToThread() bool {
	trace := make([]byte, 256)
	heading, _, _ := bytes.Cut(trace[:runtime.Stack(trace, false)], []byte("\n"))
	return bytes.Contains(heading, []byte("locked to thread"))
}
