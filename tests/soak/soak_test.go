package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpigen/mpigen/generated/mpi"
	f "github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

const (
	ranks   = 2
	workers = 8
)

// A worker is a goroutine with a communicator and a window of its own, on its rank
// alone: ranks that wait for each other on a small machine would soak up only time.
type worker struct {
	comm   mpi.Comm
	win    mpi.Win
	random *rand.Rand
}

var operations = []func(w *worker, n int) error{
	(*worker).requests, (*worker).freedRequest, (*worker).cancelledRequest, (*worker).persistentRequest, (*worker).fortranRequest,
	(*worker).attribute, (*worker).handler, (*worker).reduction, (*worker).oneSided,
}

func same[T comparable](got, want T, errs ...error) error {
	if err := errors.Join(errs...); err != nil || got == want {
		return err
	}
	return fmt.Errorf("got %v, want %v", got, want)
}

func (w *worker) requests(n int) error {
	got := new(int)
	recv, err1 := w.comm.Irecv(mpi.Ptr(got), 0, 0)
	send, err2 := w.comm.Isend(mpi.Ptr(&n), 0, 0)
	_, err3 := recv.WaitContext(context.Background())
	err4 := mpi.Waitall([]mpi.Request{send, recv}, nil)
	return same(*got, n, err1, err2, err3, err4)
}

func (w *worker) freedRequest(n int) error {
	got := 0
	send, err1 := w.comm.Issend(mpi.Ptr(&n), 0, 0)
	err2 := send.Free()
	_, err3 := w.comm.Recv(mpi.Ptr(&got), 0, 0)
	return same(got, n, err1, err2, err3)
}

func (w *worker) cancelledRequest(n int) error {
	recv, err1 := w.comm.Irecv(mpi.Ptr(&n), 0, 1)
	err2 := recv.Cancel()
	status, err3 := recv.Wait()
	cancelled, err4 := status.TestCancelled()
	return same(cancelled, true, err1, err2, err3, err4)
}

func (w *worker) persistentRequest(n int) error {
	got := new(int)
	recv, err1 := w.comm.RecvInit(mpi.Ptr(got), 0, 0)
	err2, err3 := recv.Start(), w.comm.Send(mpi.Ptr(&n), 0, 0)
	_, err4 := recv.Wait()
	return same(*got, n, err1, err2, err3, err4, recv.Free())
}

func (w *worker) fortranRequest(n int) error {
	var got, request, e1, e2, e3 int
	comm := f.FromComm(w.comm)
	f.MPI_IRECV(&got, 1, f.MPI_INT64_T, 0, 0, comm, &request, &e1)
	f.MPI_SEND(&n, 1, f.MPI_INT64_T, 0, 0, comm, &e2)
	f.MPI_WAIT(&request, f.MPI_STATUS_IGNORE, &e3)
	return same([2]int{got, e1 | e2 | e3}, [2]int{n, 0})
}

func (w *worker) attribute(n int) error {
	deleted := 0
	key, err1 := mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, value any) error {
		deleted = *value.(*int)
		return nil
	})
	err2, err3, err4 := w.comm.SetAttr(key, &n), w.comm.DeleteAttr(key), key.Free()
	return same(deleted, n, err1, err2, err3, err4)
}

func (w *worker) handler(int) error {
	var seen error
	handler, err1 := mpi.CommCreateErrhandler(func(_ mpi.Comm, err error) { seen = err })
	err2, err3 := w.comm.SetErrhandler(handler), handler.Free()
	returned := w.comm.Send(mpi.Buffer{}, 7, 0)
	return same(errors.Is(seen, returned) && errors.Is(seen, mpi.ErrRank), true, err1, err2, err3, w.comm.SetErrhandler(mpi.ErrorsReturn))
}

func (w *worker) reduction(n int) error {
	op, err1 := mpi.OpCreate(func(in, inout []int) { inout[0] = in[0] - inout[0] }, false)
	x, y, z := 3*n, n, 0
	err2 := mpi.ReduceLocal(mpi.Ptr(&x), mpi.Ptr(&y), op)
	request, err3 := w.comm.Iallreduce(mpi.Ptr(&y), mpi.Ptr(&z), op)
	err4 := op.Free()
	_, err5 := request.Wait()
	return same(z, 2*n, err1, err2, err3, err4, err5)
}

func (w *worker) oneSided(n int) error {
	got := new(int)
	err := errors.Join(w.win.Lock(mpi.LockExclusive, 0, 0), w.win.Put(mpi.Ptr(&n), 0, 0, 1, mpi.Int64T), w.win.Flush(0),
		w.win.Get(mpi.Ptr(got), 0, 0, 1, mpi.Int64T), w.win.Unlock(0))
	return same(*got, n, err)
}

// round makes the workers, runs some operations on each, and frees the workers.
func round(t *testing.T, world mpi.Comm, seed uint64, each int) {
	var group errgroup.Group
	crew := make([]*worker, workers)
	for i := range crew {
		comm := expect.Must(world.Split(world.Rank(), 0))(t)
		_, win, err := comm.WinAllocate(8, 8, mpi.InfoNull)
		expect.OK(t, err)
		crew[i] = &worker{comm, win, rand.New(rand.NewPCG(seed, uint64(i)))}
	}
	for _, w := range crew {
		group.Go(func() (err error) {
			for n := 1; n <= each && err == nil; n++ {
				err = operations[w.random.IntN(len(operations))](w, n)
			}
			return err
		})
	}
	expect.OK(t, group.Wait())
	for _, w := range crew {
		expect.OK(t, errors.Join(w.win.Free(), w.comm.Free()))
	}
}

// memory returns the live Go heap, and all that the process has resident.
func memory(t *testing.T) (heap, resident int) {
	runtime.GC()
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	var size, pages int
	_, err := fmt.Sscan(string(expect.Must(os.ReadFile("/proc/self/statm"))(t)), &size, &pages)
	expect.OK(t, err)
	return int(stats.HeapAlloc), pages * os.Getpagesize()
}

func TestSoak(t *testing.T) {
	const rounds = 10
	total := 1_000_000
	if testing.Short() {
		total = 10_000
	}
	mpitest.Job{Ranks: ranks, Unchecked: true, Timeout: 5 * time.Minute}.Run(t, func(t *testing.T, world mpi.Comm) {
		before := libmpi.TakeCensus()
		var firstHeap, firstResident int
		for i := range rounds {
			if round(t, world, uint64(i), total/(rounds*workers*ranks)); i == 1 {
				firstHeap, firstResident = memory(t)
			}
		}
		// Freed requests end in the background.
		for deadline := time.Now().Add(10 * time.Second); libmpi.TakeCensus() != before && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		expect.Equal(t, libmpi.TakeCensus(), before)
		// A leak of 24 bytes an operation would show in the second figure, and one of 3 in the first.
		if heap, resident := memory(t); heap > firstHeap+1<<20 || resident > firstResident+8<<20 && !testing.Short() {
			t.Errorf("the heap grew from %d to %d bytes, and resident memory from %d to %d", firstHeap, heap, firstResident, resident)
		}
	})
}
