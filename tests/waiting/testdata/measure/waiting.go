package main

import (
	"context"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func waitForByte(tag int) {
	must(must(world.Irecv(mpi.Slice(make([]byte, 1)), peer, tag)).WaitContext(context.Background()))
}

// longWaits measures the share of a core, and the threads, of goroutines that wait for seconds.
func longWaits() {
	const settling, measuring, goAhead = time.Second, 2 * time.Second, 1
	sendByte := func() { check(world.Send(mpi.Slice([]byte{0}), peer, 0)) }
	for _, c := range []struct {
		name       string
		waiters    int
		wait, send func()
	}{
		{"1", 1, func() { waitForByte(0) }, sendByte},
		{"10000", 10_000, func() { waitForByte(0) }, sendByte},
		{"10000-Recv", 10_000, func() { receiveValue[int](context.Background()) }, func() { sendValue(context.Background(), 0) }},
	} {
		if rank == 1 {
			waitForByte(goAhead)
			for range c.waiters {
				c.send()
			}
			continue
		}
		var waiters sync.WaitGroup
		for range c.waiters {
			waiters.Go(c.wait)
		}
		time.Sleep(settling)
		began, before := time.Now(), cpuTime()
		time.Sleep(measuring)
		report(100*float64(cpuTime()-before)/float64(time.Since(began)), "%core/"+c.name)
		check(world.Send(mpi.Slice([]byte{0}), peer, goAhead))
		waiters.Wait()
		// Go keeps its threads, so this is the most that there have been.
		report(float64(pprof.Lookup("threadcreate").Count()), "threads/"+c.name)
	}
}

func sendValue[T any](ctx context.Context, v T) { check(value.Send(ctx, world, v, peer, 0)) }

func receiveValue[T any](ctx context.Context) {
	_, _, err := value.Recv[T](ctx, world, peer, 0)
	check(err)
}

// promptReply compares WaitContext with Wait, for a message that is on its way.
func promptReply() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	buffer := mpi.Slice(make([]byte, 8))
	with := func(wait func(mpi.Request) (mpi.Status, error)) func() float64 {
		return func() float64 {
			return oneWay(500, func() { check(world.Send(buffer, peer, 0)) }, func() { must(wait(must(world.Irecv(buffer, peer, 0)))) })
		}
	}
	ns, ratio := compare(201, with(func(r mpi.Request) (mpi.Status, error) { return r.WaitContext(ctx) }), with(mpi.Request.Wait))
	report(ns, "ns/message")
	report(ratio, "x-Wait")
}

// lateTransfer compares WaitContext with Wait, for 64 MiB whose receiver comes when the
// sender's poller has long been asleep. Some transports need the sender for each fragment.
func lateTransfer() {
	memory := make([]byte, 64<<20)
	halves := must(mpi.Byte.Vector(2, len(memory)/2-64, len(memory)/2))
	check(halves.Commit())
	for _, c := range []struct {
		name   string
		buffer mpi.Buffer
	}{{"contiguous", mpi.Slice(memory)}, {"strided", mpi.SliceAs(memory, 1, halves)}} {
		with := func(wait func(mpi.Request) (mpi.Status, error)) func() float64 {
			return func() float64 {
				check(world.Barrier())
				if rank == 1 {
					must(wait(must(world.Isend(c.buffer, peer, 0))))
					return 1
				}
				time.Sleep(100 * time.Millisecond)
				began := time.Now()
				must(wait(must(world.Irecv(c.buffer, peer, 0))))
				return float64(time.Since(began))
			}
		}
		ns, ratio := compare(5, with(func(r mpi.Request) (mpi.Status, error) { return r.WaitContext(context.Background()) }), with(mpi.Request.Wait))
		report(ns/1e6, "ms/"+c.name)
		report(ratio, "x-Wait/"+c.name)
	}
	check(halves.Free())
}
