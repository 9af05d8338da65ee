package pool

import (
	"fmt"
	"strings"
	"time"
)

// Progress is how far an executor has come.
type Progress struct {
	// Done counts the tasks that have succeeded, of which Restored were in the journal.
	Done, Restored, Failed int
	// Total is zero while it is not known.
	Total int
	// Rate is the tasks a second since the run began, without the restored ones.
	Rate float64
	// Left is the time to go at that rate, or zero if that is not known.
	Left time.Duration
}

// String is one line, such as "120 of 400 done, 2 failed, 35.2 a second, 8s left".
func (p Progress) String() string {
	var line strings.Builder
	if fmt.Fprint(&line, p.Done); p.Total > 0 {
		fmt.Fprint(&line, " of ", p.Total)
	}
	if line.WriteString(" done"); p.Restored > 0 {
		fmt.Fprintf(&line, " (%d from the journal)", p.Restored)
	}
	fmt.Fprintf(&line, ", %d failed", p.Failed)
	switch {
	case p.Rate >= 1:
		fmt.Fprintf(&line, ", %.1f a second", p.Rate)
	case p.Rate > 0:
		fmt.Fprintf(&line, ", one every %v", time.Duration(float64(time.Second)/p.Rate).Round(100*time.Millisecond))
	}
	if p.Left > 0 {
		fmt.Fprintf(&line, ", %v left", max(p.Left.Round(time.Second), time.Second))
	}
	return line.String()
}

// Progress says how far the executor has come.
func (e *Executor[In, Out]) Progress() Progress {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	p := Progress{Done: e.succeeded, Restored: e.restored, Failed: e.failed}
	if e.feeding == 0 || e.options.Total > 0 {
		p.Total = max(e.options.Total, e.submitted)
	}
	p.Rate = float64(p.Done-p.Restored+p.Failed) / time.Since(e.began).Seconds()
	if left := p.Total - p.Done - p.Failed; left > 0 && p.Rate > 0 {
		const century = 100 * 365 * 24 * 3600 // a Duration holds little more
		p.Left = time.Duration(min(float64(left)/p.Rate, century) * float64(time.Second))
	}
	return p
}

// showProgress writes whole lines, which a launcher passes on at once. They grow
// rarer, down to one a minute, so that a long sweep does not flood its log.
func (e *Executor[In, Out]) showProgress() {
	for over := false; !over; {
		select {
		case <-e.listened:
			over = true
		case <-time.After(min(max(time.Since(e.began)/10, time.Second), time.Minute)):
		}
		fmt.Fprintf(e.options.Progress, "pool: %v\n", e.Progress())
	}
}
