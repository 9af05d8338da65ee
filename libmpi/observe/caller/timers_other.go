//go:build go1.27 || goexperiment.staticlockranking

package caller

// armedTimers cannot see the timers of this release of Go. Add it to timers.go if its layout is the same.
func armedTimers() (funcs, channels, known bool) { return false, false, false }
