package wait

import (
	"testing"
	"time"
)

// yieldsOver makes calls of one length for ten seconds of a made-up clock, on which each yield takes some time.
func yieldsOver(call, yield time.Duration) (longestRun, yielded time.Duration, checksPerCall float64) {
	var (
		y             Yielder
		now, resumed  time.Duration
		calls, checks int
	)
	for ; now < 10*time.Second; now, calls = now+call, calls+1 {
		y.untilCheck--
		if y.untilCheck >= 0 {
			continue
		}
		checks++
		y.check(func() time.Duration { return now }, func() {
			longestRun = max(longestRun, now-resumed)
			now, resumed, yielded = now+yield, now+yield, yielded+yield
		})
	}
	return longestRun, yielded, float64(checks) / float64(calls)
}

func TestCallsYieldBeforeTheMonitorStepsIn(t *testing.T) {
	for call := microsecond; call < 4*time.Millisecond; call *= 3 {
		if run, _, checks := yieldsOver(call, 200); run == 0 || run >= 10*time.Millisecond || call < 10*microsecond && checks > 0.02 {
			t.Errorf("calls of %v run for %v without a yield, and %.3f of them read the clock", call, run, checks)
		}
	}
}

func TestYieldsToBusyGoroutinesCostLittle(t *testing.T) {
	if _, yielded, _ := yieldsOver(microsecond, 10*time.Millisecond); yielded > 110*time.Millisecond {
		t.Errorf("yields took %v of 10s", yielded)
	}
}
