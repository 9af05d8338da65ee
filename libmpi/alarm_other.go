//go:build !linux

package libmpi

import "time"

// sharpen has nothing to do where short timers are exact.
func sharpen(time.Duration) {}
