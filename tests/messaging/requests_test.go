package messaging_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestRequests(t *testing.T) {
	run(t, 2, completionReleasesMemory, persistentHoldsUntilFreed, sharedPins, freedSendStillArrives, pendingRequests, indicesAndStatuses,
		noActiveRequests, inspection, inspectionOfSeveral, errorsInStatuses, failureAmongPending, failedPersistentRequest, cancellation, requestGuards,
		concurrentRequests, generalizedRequests, generalizedFailures, statusAccessors, statusCounts)
}

// collected reports whether nothing keeps the memory alive.
func collected[T any](memory weak.Pointer[T]) bool {
	runtime.GC()
	return memory.Value() == nil
}

func sendToSelf(t *testing.T, tag int, data ...int) {
	t.Helper()
	OK(t, mpi.CommSelf.Send(mpi.Slice(data), 0, tag))
	// Intel MPI delivers it only at its next poll.
	Must2(mpi.CommSelf.Iprobe(0, tag))(t)
}

// receives posts a receive on CommSelf for each of n tags.
func receives(t *testing.T, n int) (requests []mpi.Request, in []int) {
	in = blanks(n)
	for tag := range n {
		requests = append(requests, Must(mpi.CommSelf.Irecv(mpi.Slice(in[tag:tag+1]), 0, tag))(t))
	}
	return requests, in
}

// completions are the ways to see one request through. Each reports whether it has.
var completions = map[string]func(*testing.T, []mpi.Request) bool{
	"Wait":     func(t *testing.T, r []mpi.Request) bool { Must(r[0].Wait())(t); return true },
	"Context":  func(t *testing.T, r []mpi.Request) bool { Must(r[0].WaitContext(t.Context()))(t); return true },
	"Waitall":  func(t *testing.T, r []mpi.Request) bool { wait(t, r...); return true },
	"Waitany":  func(t *testing.T, r []mpi.Request) bool { k, _ := Must2(mpi.Waitany(r))(t); return k == 0 },
	"Waitsome": func(t *testing.T, r []mpi.Request) bool { return len(Must(mpi.Waitsome(r, nil))(t)) == 1 },
	"Test":     func(t *testing.T, r []mpi.Request) bool { done, _ := Must2(r[0].Test())(t); return done },
	"Testall":  func(t *testing.T, r []mpi.Request) bool { return Must(mpi.Testall(r, nil))(t) },
	"Testany":  func(t *testing.T, r []mpi.Request) bool { _, done, _ := Must3(mpi.Testany(r))(t); return done },
	"Testsome": func(t *testing.T, r []mpi.Request) bool { return len(Must(mpi.Testsome(r, nil))(t)) == 1 },
}

// unreferenced starts a receive into memory that only the request refers to.
func unreferenced(t *testing.T, start func(mpi.Buffer, int, int) (mpi.Request, error)) (mpi.Request, weak.Pointer[[64]int]) {
	memory := new([64]int)
	return Must(start(mpi.Slice(memory[:]), 0, 0))(t), weak.Make(memory)
}

func completionReleasesMemory(t *testing.T, _ mpi.Comm) {
	for name, complete := range completions {
		t.Run(name, func(t *testing.T) {
			for _, cancel := range []bool{false, true} {
				request, memory := unreferenced(t, mpi.CommSelf.Irecv)
				Equal(t, collected(memory), false)
				if cancel {
					OK(t, request.Cancel())
				} else {
					sendToSelf(t, 0, 1)
				}
				until(t, func() bool { return complete(t, []mpi.Request{request}) })
				Equal(t, request.Valid(), false)
				until(t, func() bool { return collected(memory) })
			}
		})
	}
	t.Run("Free", func(t *testing.T) {
		request, memory := unreferenced(t, mpi.CommSelf.Irecv)
		OK(t, request.Free())
		Equal(t, collected(memory), false)
		sendToSelf(t, 0, 1)
		until(t, func() bool { return collected(memory) })
	})
	t.Run("Cancel and Free", func(t *testing.T) {
		request, memory := unreferenced(t, mpi.CommSelf.Irecv)
		OK(t, request.Cancel())
		OK(t, request.Free())
		until(t, func() bool { return collected(memory) })
	})
}

func persistentHoldsUntilFreed(t *testing.T, _ mpi.Comm) {
	request, memory := unreferenced(t, mpi.CommSelf.RecvInit)
	for name, complete := range completions {
		OK(t, request.Start())
		sendToSelf(t, 0, len(name))
		until(t, func() bool { return complete(t, []mpi.Request{request}) })
		Equal(t, collected(memory), false)
		Equal(t, memory.Value()[0], len(name))
	}
	OK(t, request.Free())
	until(t, func() bool { return collected(memory) })

	request, memory = unreferenced(t, mpi.CommSelf.RecvInit)
	OK(t, request.Start())
	OK(t, request.Free())
	Equal(t, collected(memory), false)
	sendToSelf(t, 0, 1)
	until(t, func() bool { return collected(memory) })
}

func sharedPins(t *testing.T, _ mpi.Comm) {
	before, in := libmpi.TakeCensus().Pins, blanks(2)
	whole := Must(mpi.CommSelf.Irecv(mpi.Slice(in[:1]), 0, 0))(t)
	part := Must(mpi.CommSelf.Irecv(mpi.Slice(in[1:]), 0, 1))(t)
	sendToSelf(t, 0, 5)
	wait(t, whole)
	Equal(t, libmpi.TakeCensus().Pins, before+1)
	sendToSelf(t, 1, 6)
	wait(t, part)
	Equal(t, in, []int{5, 6})
}

func freedSendStillArrives(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	in := blanks(100_000)
	OK(t, Must(world.Issend(mpi.Slice(sequence(rank, len(in))), right, 0))(t).Free())
	runtime.GC()
	OK(t, world.Barrier())
	Must(world.Recv(mpi.Slice(in), left, 0))(t)
	Equal(t, slices.Equal(in, sequence(left, len(in))), true)
	OK(t, world.Barrier())
}

func pendingRequests(t *testing.T, _ mpi.Comm) {
	requests, in := receives(t, 2)
	for _, name := range []string{"Test", "Testall", "Testany", "Testsome"} {
		Equal(t, completions[name](t, requests), false)
	}
	index, _, _ := Must3(mpi.Testany(requests))(t)
	Equal(t, index, mpi.Undefined)
	Equal(t, Must(mpi.Testsome(requests, nil))(t) != nil, true)
	sendToSelf(t, 0, 5)
	Equal(t, Must(mpi.Testall(requests, nil))(t), false)
	Equal(t, requests[0].Valid(), true)
	sendToSelf(t, 1, 6)
	statuses := make([]mpi.Status, 2)
	until(t, func() bool { return Must(mpi.Testall(requests, statuses))(t) })
	received(t, statuses[1], 0, 1, 1)
	Equal(t, in, []int{5, 6})
	Equal(t, requests, make([]mpi.Request, 2))
}

func indicesAndStatuses(t *testing.T, _ mpi.Comm) {
	const n = 700 // more than a call has room for without allocating
	requests, in := receives(t, n)
	statuses := make([]mpi.Status, n)
	sendToSelf(t, 2, 2)
	index, status := Must2(mpi.Waitany(requests))(t)
	Equal(t, index, 2)
	received(t, status, 0, 2, 1)
	Equal(t, requests[2], mpi.RequestNull)

	sendToSelf(t, 1, 1)
	sendToSelf(t, 3, 3)
	Equal(t, Must(mpi.Waitsome(requests, statuses))(t), []int{1, 3})
	received(t, statuses[1], 0, 3, 1)

	sendToSelf(t, 0, 0)
	for tag := 4; tag < n; tag++ {
		sendToSelf(t, tag, tag)
	}
	OK(t, mpi.Waitall(requests, statuses))
	received(t, statuses[2], mpi.AnySource, mpi.AnyTag, 0)
	received(t, statuses[n-1], 0, n-1, 1)
	Equal(t, in, sequence(0, n))
}

func noActiveRequests(t *testing.T, world mpi.Comm) {
	inactive := own(world.RecvInit(mpi.Slice(blanks(1)), 0, 0))(t)
	completed := Must(world.Isend(mpi.Buffer{}, mpi.ProcNull, 0))(t)
	Must(completed.Wait())(t)
	for _, request := range []mpi.Request{mpi.RequestNull, inactive, completed} {
		received(t, Must(request.Wait())(t), mpi.AnySource, mpi.AnyTag, 0)
		done, status := Must2(request.Test())(t)
		Equal(t, done, true)
		received(t, status, mpi.AnySource, mpi.AnyTag, 0)
		done, _ = Must2(request.GetStatus())(t)
		Equal(t, done, true)
	}
	for _, requests := range [][]mpi.Request{nil, {mpi.RequestNull, inactive, completed}} {
		index, status := Must2(mpi.Waitany(requests))(t)
		Equal(t, index, mpi.Undefined)
		received(t, status, mpi.AnySource, mpi.AnyTag, 0)
		index, done, _ := Must3(mpi.Testany(requests))(t)
		Equal(t, index == mpi.Undefined && done, true)
		Equal(t, Must(mpi.Waitsome(requests, nil))(t) == nil, true)
		Equal(t, Must(mpi.Testsome(requests, nil))(t) == nil, true)
		Equal(t, Must(mpi.Testall(requests, nil))(t), true)
		wait(t, requests...)
	}
	OK(t, mpi.Startall(nil))
	Equal(t, inactive.Valid(), true)
}

func inspection(t *testing.T, _ mpi.Comm) {
	requests, in := receives(t, 1)
	done, status := Must2(requests[0].GetStatus())(t)
	Equal(t, done, false)
	sendToSelf(t, 0, 5)
	until(t, func() bool { done, status = Must2(requests[0].GetStatus())(t); return done })
	received(t, status, 0, 0, 1)
	Equal(t, in[0], 5)
	received(t, Must(requests[0].Wait())(t), 0, 0, 1)
}

func inspectionOfSeveral(t *testing.T, _ mpi.Comm) {
	Equal(t, MustIfSupported(mpi.RequestGetStatusAll(nil, nil))(t), true)
	requests, _ := receives(t, 3)
	statuses := make([]mpi.Status, 3)
	sendToSelf(t, 1, 5)
	index, done, status := Must3(mpi.RequestGetStatusAny(requests))(t)
	Equal(t, index == 1 && done, true)
	received(t, status, 0, 1, 1)
	sendToSelf(t, 2, 5)
	Equal(t, Must(mpi.RequestGetStatusSome(requests, statuses))(t), []int{1, 2})
	received(t, statuses[1], 0, 2, 1)
	Equal(t, Must(mpi.RequestGetStatusAll(requests, statuses))(t), false)
	sendToSelf(t, 0, 5)
	Equal(t, Must(mpi.RequestGetStatusAll(requests, statuses))(t), true)
	received(t, statuses[1], 0, 1, 1)
	Equal(t, slices.Contains(requests, mpi.RequestNull), false)
	wait(t, requests...)
}

// overfed returns two finished receives, of which the second was too short for its message.
func overfed(t *testing.T, world mpi.Comm, start func(mpi.Buffer, int, int) (mpi.Request, error)) (requests []mpi.Request) {
	_, left, right := ring(world)
	for tag := range 2 {
		requests = append(requests, Must(start(mpi.Slice(blanks(1)), left, tag))(t))
		OK(t, world.Send(mpi.Slice(blanks(1+tag)), right, tag))
	}
	Must(world.SendrecvReplace(mpi.Buffer{}, right, 2, left, 2))(t)
	return requests
}

func errorsInStatuses(t *testing.T, world mpi.Comm) {
	for _, complete := range []func([]mpi.Request, []mpi.Status) error{
		mpi.Waitall,
		func(r []mpi.Request, s []mpi.Status) error { return errorOf(mpi.Testall(r, s)) },
		func(r []mpi.Request, s []mpi.Status) error { return errorOf(mpi.Waitsome(r, s)) },
		func(r []mpi.Request, s []mpi.Status) error { return errorOf(mpi.Testsome(r, s)) },
	} {
		requests, statuses := overfed(t, world, world.Irecv), make([]mpi.Status, 2)
		err := complete(requests, statuses)
		Is(t, err, mpi.ErrInStatus)
		Is(t, err, mpi.ErrTruncate)
		Equal(t, statuses[0].Error, mpi.Success)
		Is(t, statuses[1].Error, mpi.ErrTruncate)
		Equal(t, requests, make([]mpi.Request, 2))
	}
	requests := overfed(t, world, world.Irecv)
	wait(t, requests[0])
	index, _, err := mpi.Waitany(requests)
	Equal(t, index, 1)
	Is(t, err, mpi.ErrTruncate)
}

func failedPersistentRequest(t *testing.T, world mpi.Comm) {
	for _, way := range []struct {
		name     string
		complete func([]mpi.Request) error
		want     error
	}{
		{"Wait", func(r []mpi.Request) error { return errorOf(r[1].Wait()) }, mpi.ErrTruncate},
		{"Test", func(r []mpi.Request) error { return errorOf(r[1].Test()) }, mpi.ErrTruncate},
		{"Waitall", func(r []mpi.Request) error { return mpi.Waitall(r, nil) }, mpi.ErrTruncate},
		{"Testall", func(r []mpi.Request) error { return errorOf(mpi.Testall(r, nil)) }, mpi.ErrTruncate},
		{"Waitany", func(r []mpi.Request) error { return errorOf(mpi.Waitany(r[1:])) }, mpi.ErrTruncate},
		{"Testany", func(r []mpi.Request) error { return errorOf(mpi.Testany(r[1:])) }, mpi.ErrTruncate},
		{"Waitsome", func(r []mpi.Request) error { return errorOf(mpi.Waitsome(r, nil)) }, mpi.ErrInStatus},
		{"Testsome", func(r []mpi.Request) error { return errorOf(mpi.Testsome(r, nil)) }, mpi.ErrInStatus},
	} {
		t.Run(way.name, func(t *testing.T) {
			if way.name == "Testany" {
				SkipOn(t, workaround.TestanyDropsErrors)
			}
			Is(t, way.complete(overfed(t, world, func(buffer mpi.Buffer, source, tag int) (mpi.Request, error) {
				request := own(world.RecvInit(buffer, source, tag))(t)
				return request, request.Start()
			})), way.want)
		})
	}
}

// failureAmongPending fails a receive while another is not yet matched.
func failureAmongPending(t *testing.T, world mpi.Comm) {
	in := blanks(1)
	late := Must(world.Irecv(mpi.Slice(in), world.Rank(), 9))(t)
	requests, statuses := append(overfed(t, world, world.Irecv), late), make([]mpi.Status, 3)
	sender := time.AfterFunc(50*time.Millisecond, func() { Is(t, world.Send(mpi.Slice([]int{5}), world.Rank(), 9), nil) })
	defer sender.Stop()
	Is(t, mpi.Waitall(requests, statuses), mpi.ErrTruncate)
	Equal(t, statuses[1].Error, mpi.ErrTruncate)
	Equal(t, statuses[2].Error == mpi.ErrPending, requests[2].Valid())
	wait(t, requests...)
	Equal(t, in[0], 5)
}

func cancellation(t *testing.T, world mpi.Comm) {
	cancelled := func(request mpi.Request) bool { return Must(Must(request.Wait())(t).TestCancelled())(t) }
	requests, in := receives(t, 2)
	sendToSelf(t, 1, 5)
	for k, want := range []bool{true, false} {
		OK(t, requests[k].Cancel())
		Equal(t, cancelled(requests[k]), want)
	}
	OK(t, requests[0].Cancel())

	// Not on CommSelf, where MPICH 4.0 never wakes a thread for what another one does.
	awaited := Must(world.Irecv(mpi.Slice(in), world.Rank(), 0))(t)
	var waiter sync.WaitGroup
	waiter.Go(func() { Equal(t, cancelled(awaited), true) })
	runtime.Gosched()
	OK(t, awaited.Cancel())
	waiter.Wait()
	Equal(t, in, []int{blank, 5})

	persistent := own(mpi.CommSelf.RecvInit(mpi.Slice(in), 0, 0))(t)
	Is(t, persistent.Cancel(), mpi.ErrRequest)
	OK(t, persistent.Start())
	OK(t, persistent.Cancel())
	Equal(t, cancelled(persistent), true)
	OK(t, persistent.Start())
	sendToSelf(t, 0, 4)
	Equal(t, cancelled(persistent), false)
	Equal(t, in[0], 4)
}

func requestGuards(t *testing.T, world mpi.Comm) {
	requests, _ := receives(t, 1)
	request, persistent := requests[0], Must(mpi.CommSelf.RecvInit(mpi.Slice(blanks(1)), 0, 1))(t)
	barrier := Must(world.Ibarrier())(t)
	Is(t, mpi.Waitall([]mpi.Request{request, request}, nil), mpi.ErrRequest)
	Is(t, mpi.Startall([]mpi.Request{persistent, persistent}), mpi.ErrRequest)
	Is(t, mpi.Waitall([]mpi.Request{request, persistent}, make([]mpi.Status, 1)), mpi.ErrArg)
	Is(t, errorOf(mpi.Testsome([]mpi.Request{request, persistent}, []mpi.Status{})), mpi.ErrArg)
	Is(t, request.Start(), mpi.ErrRequest)
	Is(t, request.GrequestComplete(), mpi.ErrRequest)
	Is(t, barrier.Cancel(), mpi.ErrRequest)
	for _, call := range []func() error{mpi.RequestNull.Start, mpi.RequestNull.Free, mpi.RequestNull.Cancel, mpi.RequestNull.GrequestComplete} {
		Is(t, call(), mpi.ErrRequest)
	}
	OK(t, mpi.Startall([]mpi.Request{persistent}))
	Is(t, persistent.Start(), mpi.ErrRequest)
	sendToSelf(t, 0, 0)
	sendToSelf(t, 1, 0)
	wait(t, request, persistent, barrier)
	OK(t, persistent.Free())
	Is(t, request.Free(), mpi.ErrRequest)
	Is(t, persistent.Free(), mpi.ErrRequest)
	Is(t, errorOf(persistent.Wait()), mpi.ErrRequest)
}

func concurrentRequests(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	out, in := sequence(100*rank, 4), blanks(4)
	var group sync.WaitGroup
	for tag := range in {
		group.Go(func() {
			for range 5 {
				receive, err := world.Irecv(mpi.Ptr(&in[tag]), left, tag)
				send, sendErr := world.Isend(mpi.Ptr(&out[tag]), right, tag)
				Is(t, errors.Join(err, sendErr, mpi.Waitall([]mpi.Request{receive, send}, nil)), nil)
			}
		})
	}
	group.Wait()
	Equal(t, in, sequence(100*left, 4))
}

func generalizedRequests(t *testing.T, _ mpi.Comm) {
	var frees int
	var cancels []bool
	start := func() mpi.Request {
		return Must(mpi.GrequestStart(func(s *mpi.Status) error {
			s.Source, s.Tag = mpi.ProcNull, 9
			return errors.Join(s.SetElements(mpi.Int64T, 3), s.SetCancelled(len(cancels) > 0))
		}, func() error { frees++; return nil }, func(complete bool) error { cancels = append(cancels, complete); return nil }))(t)
	}
	request := start()
	done, _ := Must2(request.Test())(t)
	Equal(t, done, false)
	OK(t, request.GrequestComplete())
	Is(t, request.GrequestComplete(), mpi.ErrRequest)
	received(t, Must(request.Wait())(t), mpi.ProcNull, 9, 3)
	Equal(t, frees, 1)

	request = start()
	OK(t, request.Cancel())
	OK(t, request.GrequestComplete())
	OK(t, request.Cancel())
	Equal(t, Must(Must(request.Wait())(t).TestCancelled())(t), true)
	Equal(t, cancels, []bool{false, true})

	request = start()
	OK(t, request.Free())
	Equal(t, frees, 2) // not before it is complete
	OK(t, request.GrequestComplete())
	Equal(t, frees, 3)

	request = Must(mpi.GrequestStart(nil, nil, nil))(t)
	var completer sync.WaitGroup
	completer.Go(func() { Is(t, request.GrequestComplete(), nil) })
	received(t, Must(request.Wait())(t), mpi.AnySource, mpi.AnyTag, 0)
	completer.Wait()
}

func generalizedFailures(t *testing.T, _ mpi.Comm) {
	failure := errors.New("the callback failed")
	request := Must(mpi.GrequestStart(func(*mpi.Status) error { return failure }, nil, func(bool) error { return failure }))(t)
	Is(t, request.Cancel(), failure)
	OK(t, request.GrequestComplete())
	Is(t, errorOf(request.Wait()), failure)

	request = Must(mpi.GrequestStart(nil, func() error { return failure }, nil))(t)
	OK(t, request.GrequestComplete())
	Is(t, errorOf(request.Wait()), failure)
	Equal(t, request.Valid(), false)
}

func statusAccessors(t *testing.T, _ mpi.Comm) {
	var status mpi.Status
	for _, want := range []mpi.Status{{Source: 3, Tag: 4, Error: mpi.ErrTruncate}, {Source: mpi.ProcNull, Tag: mpi.AnyTag}, {Source: mpi.AnySource}} {
		Supported(t, status.SetSource(want.Source))
		OK(t, status.SetTag(want.Tag))
		OK(t, status.SetError(want.Error))
		Equal(t, mpi.Status{Source: status.Source, Tag: status.Tag, Error: status.Error}, want)
		Equal(t, mpi.Status{Source: Must(want.GetSource())(t), Tag: Must(want.GetTag())(t), Error: Must(want.GetError())(t)}, want)
	}
}

func statusCounts(t *testing.T, _ mpi.Comm) {
	status := mpi.Status{Source: mpi.AnySource, Tag: 5, Error: mpi.ErrTag}
	for _, n := range []int{0, 6, 5 << 30} {
		OK(t, status.SetCancelled(n == 6))
		OK(t, status.SetElements(mpi.Int64T, n))
		received(t, status, mpi.AnySource, 5, n)
		Equal(t, Must(status.GetElements(mpi.Int64T))(t), n)
		Equal(t, Must(status.TestCancelled())(t), n == 6)
		Equal(t, status.Error, mpi.ErrTag)
	}
	Is(t, status.SetElements(mpi.Int64T, -1), mpi.ErrCount)
	Is(t, errorOf(status.GetCount(mpi.DatatypeNull)), mpi.ErrType)
	Is(t, (*mpi.Status)(nil).SetCancelled(true), mpi.ErrArg)
}
