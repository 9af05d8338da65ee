package pool

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value"
)

// A dispatcher hands out the tasks, on the root.
type dispatcher[In, Out any] struct {
	comm    mpi.Comm
	inputs  []In
	deliver func(Result[Out]) bool
	workers []standing
	// next is the first input that has never gone out. The returned ones go before it.
	next     int
	returned []int
	// out counts the tasks that workers hold.
	out     int
	stopped bool
	failure *failure

	sending sync.WaitGroup
	mutex   sync.Mutex
	sendErr error
}

// A standing is what the root knows of a worker.
type standing struct {
	held, lastBatch int
	pace            time.Duration
}

// dispatch returns only the errors of MPI. The outcome of the run reaches the workers.
func dispatch[In, Out any](comm mpi.Comm, inputs []In, deliver func(Result[Out]) bool) (err error) {
	d := &dispatcher[In, Out]{comm: comm, inputs: inputs, deliver: deliver, workers: make([]standing, comm.Size())}
	// Deferred, so that the workers are released if deliver panics.
	defer func() { err = errors.Join(err, d.finish()) }()
	d.supplyAll()
	for d.out > 0 && !d.stopped {
		if _, err := d.takeReport(); err != nil {
			return err
		}
	}
	return nil
}

func (d *dispatcher[In, Out]) left() int { return len(d.returned) + len(d.inputs) - d.next }

// supplyAll serves the root last, as it has other work.
func (d *dispatcher[In, Out]) supplyAll() {
	for k := range d.workers {
		d.supply((root + 1 + k) % len(d.workers))
	}
}

// supply gives a free worker a batch. While tasks are quick and many it gives one in advance too.
func (d *dispatcher[In, Out]) supply(rank int) {
	w := &d.workers[rank]
	for !d.stopped && d.left() > 0 {
		share := d.left() / (2 * len(d.workers))
		quick := w.pace > 0 && w.pace < advancePace
		if w.held > 0 && (!quick || share == 0 || w.held > w.lastBatch) {
			return
		}
		size := 1
		if quick {
			size = max(1, min(int(batchTime/w.pace), 2*w.lastBatch, share))
		}
		if tasks := d.nextBatch(size); len(tasks) > 0 {
			w.held, w.lastBatch, d.out = w.held+len(tasks), len(tasks), d.out+len(tasks)
			d.post(order{Tasks: tasks}, rank)
		}
	}
}

func (d *dispatcher[In, Out]) nextBatch(size int) []item {
	tasks := make([]item, 0, size)
	for bytes := 0; len(tasks) < size && bytes < batchBytes; {
		index := d.next
		if len(d.returned) > 0 {
			index, d.returned = d.returned[0], d.returned[1:]
		} else {
			d.next++
		}
		input, err := value.Marshal(d.inputs[index])
		if err != nil {
			d.fail(&failure{Index: index, Rank: root, Err: value.Portable(err)})
			return nil
		}
		tasks, bytes = append(tasks, item{index, input}), bytes+len(input)
	}
	return tasks
}

// post sends an order without waiting, since a busy worker may be slow to take it.
func (d *dispatcher[In, Out]) post(o order, rank int) {
	d.sending.Go(func() {
		if err := send(d.comm, o, rank, orderTag); err != nil {
			d.mutex.Lock()
			defer d.mutex.Unlock()
			d.sendErr = err
		}
	})
}

func (d *dispatcher[In, Out]) postToAll(o order) {
	for rank := range d.workers {
		d.post(o, rank)
	}
}

func (d *dispatcher[In, Out]) fail(f *failure) {
	if !d.stopped {
		d.stopped, d.failure = true, f
	}
}

func (d *dispatcher[In, Out]) takeReport() (last bool, err error) {
	r, rank, err := receive[report](d.comm, mpi.AnySource, reportTag)
	if err != nil {
		return false, err
	}
	w, back := &d.workers[rank], len(r.Results)+len(r.Returned)
	w.held, w.pace, d.out = w.held-back, r.Pace, d.out-back
	switch {
	case r.Failure != nil:
		// What finished before the failure still counts.
		defer d.fail(r.Failure)
	case len(r.Returned) > 0:
		d.returned = append(d.returned, r.Returned...)
		slices.Sort(d.returned)
		d.supplyAll()
	default:
		d.supply(rank)
	}
	for _, result := range r.Results {
		if d.stopped {
			break
		}
		output, err := value.Unmarshal[Out](result.Bytes)
		if err != nil {
			d.fail(&failure{Index: result.Index, Rank: rank, Err: value.Portable(err)})
		} else if !d.deliver(Result[Out]{result.Index, rank, output}) {
			d.stopped = true
		}
	}
	return r.Last, nil
}

// finish cancels the tasks that are out, waits for them, and dismisses the workers.
func (d *dispatcher[In, Out]) finish() error {
	if d.stopped = true; d.out > 0 {
		d.postToAll(order{Cancel: true})
	}
	for d.out > 0 {
		if _, err := d.takeReport(); err != nil {
			return err
		}
	}
	d.sending.Wait()
	d.postToAll(order{Last: true, Failure: d.failure})
	for working := len(d.workers); working > 0; {
		last, err := d.takeReport()
		if err != nil {
			return err
		}
		if last {
			working--
		}
	}
	d.sending.Wait()
	return d.sendErr
}
