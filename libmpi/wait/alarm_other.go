//go:build !linux

package wait

import "time"

// setAlarm has nothing to do where short timers are exact.
func setAlarm(time.Duration) {}
