//go:build go1.27 || goexperiment.staticlockranking

package caller

import "time"

// armedTimers cannot see the timers of this release of Go. Add it to timers.go if its layout is the same.
func armedTimers(*time.Timer) (funcs, channels, known bool) { return false, false, false }
