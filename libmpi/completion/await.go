package completion

import (
	"context"
	"runtime"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
)

var (
	closedChannel = func() chan struct{} { ch := make(chan struct{}); close(ch); return ch }()
)

// ifFinished reports whether a wait for r would return at once. If so it calls then,
// before r can be completed and started again. It completes nothing.
func ifFinished(r *libmpi.Request, then func()) (finished bool) {
	for !r.SwapState(uint32(libmpi.KindRequest), libmpi.Polled) {
		switch r.State() {
		case libmpi.Completed, libmpi.Freed:
			then()
			return true
		case libmpi.Claimed:
			return false
		}
		// Another goroutine is looking too, which says nothing of the outcome.
		runtime.Gosched()
	}
	defer r.SetState(uint32(libmpi.KindRequest))
	finished = idle(r) || peek(r)
	if finished {
		r.Arrived()
		r.TellFinished()
		then()
	}
	return finished
}

func peek(r *libmpi.Request) (finished bool) {
	if r.Owner != nil && r.Owner.Kind == libmpi.KindFile {
		return peekAtFileAccess(r)
	}
	c := libmpi.BeginInternal(&std.RequestGetStatus)
	c.Arg[0] = r.Raw
	c.Out(1)
	c.OutStatus(2)
	finished = !c.Invoke() || c.GotBool(1)
	// The wait that follows reports any failure.
	c.Panicked = nil
	_ = c.EndInternal()
	return finished
}

// peekAtFileAccess does without MPI_Request_get_status, which never finishes a file's request
// in MPICH 4 and destroys it in MPICH 5. It completes the request, and puts a generalized
// one with the same outcome in its place.
func peekAtFileAccess(r *libmpi.Request) bool {
	over, outcome, failure := testRaw(r)
	if !over {
		return false
	}
	r.Raw = Finished(outcome, failure)
	return true
}

// Finished returns a new request of the library's that has completed with the given outcome.
func Finished(status libmpi.Status, failure error) uintptr {
	token := generalized.Add(&libmpi.GeneralRequest{Query: func(s *libmpi.Status) error { *s = status; return failure }})
	got, _ := libmpi.Ask(&std.GrequestStart, 1, onQueryRequest.Entry(), onFreeRequest.Entry(), onCancelRequest.Entry(), token)
	raw := libmpi.KindRequest.Trim(uintptr(got[0]))
	_, _ = libmpi.Ask(&std.GrequestComplete, 0, raw)
	return raw
}

// Done returns a channel that is closed once a wait for h would return at once.
func Done(h libmpi.Handle) <-chan struct{} { return channelOf(h, true) }

func channelOf(h libmpi.Handle, lookFirst bool) <-chan struct{} {
	if !h.Valid() || h.Object().Kind != libmpi.KindRequest || !phase.In(proc.Running) {
		return closedChannel
	}
	r := libmpi.As[libmpi.Request](h.Object())
	more := r.Extras()
	if lookFirst {
		finished := false
		wait.InTurn(func() { finished = ifFinished(r, func() {}) })
		if finished {
			return closedChannel
		}
	}
	channel := make(chan struct{})
	for !more.Done.CompareAndSwap(nil, &channel) {
		if existing := more.Done.Load(); existing != nil {
			return *existing
		}
	}
	end := func() {
		more.Done.Store(nil)
		close(channel)
	}
	wait.StartWatching(&wait.Watch{Ended: end, Check: func() bool { return ifFinished(r, end) }, Urgent: r.Transfer.Urgency()})
	return channel
}

// WaitContext is MPI_Wait that gives up when ctx ends, and then leaves the request as it
// was. The poller only looks, so that error handlers run in the goroutine that waits.
func WaitContext(ctx context.Context, h libmpi.Handle) (status libmpi.Status, err error) {
	over := false
	test := func() bool {
		c := libmpi.Begin(&std.Test)
		c.Request(0, h)
		c.Out(1)
		c.OutStatus(2)
		if Invoke(c) {
			over = c.GotBool(1)
			if over || c.Err != nil {
				status = c.GotStatus()
			}
			Completed(c, over)
		}
		err = c.End()
		over = over || err != nil
		return over
	}
	wait.Spin(test)
	if !over {
		defer wait.Observed("WaitContext")()
	}
	for !over {
		select {
		case <-channelOf(h, false):
		case <-ctx.Done():
		}
		if !wait.InTurn(func() { test() }) {
			return libmpi.Status{}, wait.ErrFinalized(std.Test.Name)
		}
		if !over && ctx.Err() != nil {
			return libmpi.Status{}, ctx.Err()
		}
	}
	return status, err
}
