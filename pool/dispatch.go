package pool

import (
	"cmp"
	"slices"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

// A dispatcher is the part of an executor that hands out tasks. The executor's mutex guards it.
type dispatcher[In, Out any] struct {
	// slots has those of each rank, and none for a rank that has died.
	slots [][]*standing
	// waiting are the slots that found nothing to take.
	waiting []*standing
	// returned tasks go out before fresh ones, and out are those that slots hold.
	returned, fresh []*Future[In, Out]
	out             map[int]*Future[In, Out]
	queuedBytes     int
	// slotCount is the number of slots, and appetite the sum of their last batches.
	slotCount, appetite int

	paused, stopped bool
	// failure is the outcome of a run that has stopped, and broken the first error of MPI.
	failure *failure
	broken  error
}

// A standing is what the root knows of a slot, which runs one task at a time.
type standing struct {
	rank, slot      int
	held, lastBatch int
	pace            time.Duration
	waiting         bool
}

// enlist has the slots wait in turns of one a rank. The root's come last, as it has other work.
func (d *dispatcher[In, Out]) enlist(parallel []int) {
	d.slots, d.out = make([][]*standing, len(parallel)), map[int]*Future[In, Out]{}
	for k := range parallel {
		rank := (root + 1 + k) % len(parallel)
		for slot := range max(parallel[rank], 1) {
			d.slots[rank] = append(d.slots[rank], &standing{rank: rank, slot: slot, lastBatch: 1, waiting: true})
		}
		d.waiting = append(d.waiting, d.slots[rank]...)
	}
	slices.SortStableFunc(d.waiting, func(a, b *standing) int { return cmp.Compare(a.slot, b.slot) })
	d.slotCount, d.appetite = len(d.waiting), len(d.waiting)
}

func (d *dispatcher[In, Out]) queued() int { return len(d.returned) + len(d.fresh) }

// wantsMore reports whether the queue is too short for batches to grow.
func (d *dispatcher[In, Out]) wantsMore() bool {
	return d.queued() < d.slotCount || d.queued() < 8*d.appetite && d.queuedBytes < queueBytes
}

// pause holds back the tasks, or lets them go again.
func (e *Executor[In, Out]) pause(paused bool) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.paused = paused
	e.supplyWaiting()
}

func (e *Executor[In, Out]) supplyWaiting() {
	for len(e.waiting) > 0 && e.queued() > 0 && !e.paused {
		s := e.waiting[0]
		e.waiting, s.waiting = e.waiting[1:], false
		e.supply(s)
	}
}

// supply gives a free slot a batch. While tasks are quick and many it gives some in advance too.
func (e *Executor[In, Out]) supply(s *standing) {
	quick, size, ahead := s.pace > 0 && s.pace < advancePace, 1, 0
	if share := e.queued() / (2 * e.slotCount); quick && share > 0 {
		size = max(1, min(int(batchTime/s.pace), 2*s.lastBatch, share))
		ahead = max(size, min(int(advanceTime/s.pace), maxAhead*size, share))
	}
	for e.queued() > 0 && !e.paused && s.held <= ahead {
		tasks := e.nextBatch(s, size)
		e.appetite += len(tasks) - s.lastBatch
		s.held, s.lastBatch = s.held+len(tasks), len(tasks)
		e.post(order{Slot: s.slot, Tasks: tasks, Timeout: e.options.Timeout, FailFast: e.options.failFast}, s.rank)
		e.changed.Broadcast()
	}
	if !s.waiting && (s.held == 0 || e.paused) {
		e.waiting, s.waiting = append(e.waiting, s), true
	}
}

func (d *dispatcher[In, Out]) nextBatch(s *standing, size int) []item {
	tasks := make([]item, 0, size)
	for bytes := 0; len(tasks) < size && bytes < batchBytes && d.queued() > 0; {
		queue := &d.fresh
		if len(d.returned) > 0 {
			queue = &d.returned
		}
		f := (*queue)[0]
		(*queue)[0], *queue = nil, (*queue)[1:]
		d.out[f.Index], f.holder = f, s
		tasks, bytes = append(tasks, item{Index: f.Index, Bytes: f.encoded}), bytes+len(f.encoded)
		d.queuedBytes -= len(f.encoded)
	}
	return tasks
}

// takeBack ends a slot's hold on a task.
func (d *dispatcher[In, Out]) takeBack(f *Future[In, Out]) {
	delete(d.out, f.Index)
	f.holder.held--
}

// requeue has a task go out again, unless the run has stopped.
func (e *Executor[In, Out]) requeue(f *Future[In, Out]) {
	if e.stopped {
		e.complete(f, e.whyStopped())
		return
	}
	e.returned, e.queuedBytes = append(e.returned, f), e.queuedBytes+len(f.encoded)
}

// halt lets no more tasks start, and cancels those that are out.
func (e *Executor[In, Out]) halt(why *failure) {
	if e.stopped {
		return
	}
	e.stopped, e.failure = true, why
	cause := e.whyStopped()
	for _, f := range slices.Concat(e.returned, e.fresh) {
		e.complete(f, cause)
	}
	if e.returned, e.fresh = nil, nil; len(e.out) > 0 {
		e.postToAll(order{Cancel: true})
	}
	e.changed.Broadcast()
}

// post sends an order without waiting, since a busy worker may be slow to take it.
func (e *Executor[In, Out]) post(o order, rank int) {
	request, _, err := start(e.comm, o, rank, orderTag)
	if request != (mpi.Request{}) {
		e.helpers.Go(func() { e.settle(request, rank) })
	}
	if err != nil && !isDeath(err) {
		e.breakDown(err)
	}
}

// settle waits for an order to go out. One to a rank that has died may never, and listen reports any error too.
func (e *Executor[In, Out]) settle(request mpi.Request, rank int) {
	select {
	case <-request.Done():
	case <-e.listened:
		e.mutex.Lock()
		unheard := e.slots[rank] == nil || e.broken != nil
		e.mutex.Unlock()
		if unheard {
			_ = request.Free()
			return
		}
	}
	_ = await(request, nil)
}

func (e *Executor[In, Out]) postToAll(o order) {
	for rank, slots := range e.slots {
		if slots != nil {
			e.post(o, rank)
		}
	}
}
