package wait

import (
	"sync/atomic"
	"time"
)

// Timer is the latest that the poller has slept on, so that an observer can tell it from the program's.
var Timer atomic.Pointer[time.Timer]

// Observer is told when a goroutine begins a long wait, and returns what to call at its end.
// It is nil unless a package sets it as it is initialized.
var Observer func(name string) (end func())

// Observed tells the [Observer] of a wait.
func Observed(name string) (end func()) {
	if Observer == nil {
		return func() {}
	}
	return Observer(name)
}
