package check

import "time"

// Hasten makes the checker ten times as quick to conclude, and mentions a wait after the given time.
func Hasten(notice time.Duration) {
	heartbeat, quietTime, stuckTime, noticeTime = heartbeat/10, quietTime/10, stuckTime/10, notice
}
