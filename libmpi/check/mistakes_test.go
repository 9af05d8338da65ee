package check_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/plain"
	"github.com/mpigen/mpigen/value"
)

func window(world mpi.Comm) mpi.Win {
	_, win, err := world.WinAllocate(64, 4, mpi.InfoNull)
	do(err)
	return win
}

func other(world mpi.Comm) mpi.Group { return got(got(world.Group()).Incl([]int{1 - world.Rank()})) }

// In a pattern, "..." stands for any text.
var mistakes = map[string]mistake{
	"both receive": {"deadlock...rank 0 is in Recv(source 1, tag 18) at mistakes_test.go:...rank 1 is in Recv(source 0, tag 18)", func(w mpi.Comm) {
		got(w.Recv(ints(1), 1-w.Rank(), 18))
	}},
	"both send": {"deadlock...rank 0 is in Send(dest 1, tag 0)...rank 1 is in Send(dest 0, tag 0)...might have buffered", func(w mpi.Comm) {
		do(w.Send(ints(1), 1-w.Rank(), 0))
		got(w.Recv(ints(1), 1-w.Rank(), 0))
	}},
	"wrong tag": {"deadlock...rank 1 is in Recv(source any, tag 18)...rank 0 has sent rank 1 a message with tag 17", each(
		func(w mpi.Comm) { do(w.Send(ints(1), 1, 17)) },
		func(w mpi.Comm) { got(w.Recv(ints(1), mpi.AnySource, 18)) },
	)},
	"wrong communicator": {"deadlock...rank 1 is in Recv(source 0, tag 0)...on the communicator made at", func(w mpi.Comm) {
		if dup := got(w.Dup()); w.Rank() == 0 {
			do(w.Send(ints(1), 1, 0))
		} else {
			got(dup.Recv(ints(1), 0, 0))
		}
	}},
	"send is missing": {"deadlock...rank 0 is in Probe(source 1, tag any)...rank 1 is in Finalize", each(
		func(w mpi.Comm) { got(w.Probe(1, mpi.AnyTag)) },
	)},
	"receive against barrier": {"deadlock...rank 0 is in Recv(...rank 1 is in Barrier at", each(
		func(w mpi.Comm) { got(w.Recv(ints(1), 1, 0)) },
		func(w mpi.Comm) { do(w.Barrier()) },
	)},
	"wait for all": {"deadlock...rank 0 is in Waitall at...waiting for Irecv(source 1, tag 1) at...and Irecv(source 1, tag 2)", each(
		func(w mpi.Comm) {
			requests := []mpi.Request{got(w.Irecv(ints(1), 1, 1)), got(w.Irecv(ints(1), 1, 2))}
			do(mpi.Waitall(requests, nil))
		},
		func(w mpi.Comm) { do(w.Send(ints(1), 0, 1)) },
	)},
	"wait with a context": {"deadlock...rank 0 is in WaitContext at...waiting for Ibarrier", each(func(w mpi.Comm) {
		request := got(w.Ibarrier())
		got(request.WaitContext(context.Background()))
	})},
	"persistent receive": {"deadlock...rank 0 is in Wait at...waiting for Recv_init(source 1, tag 0)", each(func(w mpi.Comm) {
		request := got(w.RecvInit(ints(1), 1, 0))
		do(request.Start())
		got(request.Wait())
	})},
	"in goroutines": {"deadlock...rank 0 is in Recv(source 1, tag 0)...rank 0 is in Recv(source 1, tag 1)", each(func(w mpi.Comm) {
		var both sync.WaitGroup
		for tag := range 2 {
			both.Go(func() { got(w.Recv(ints(1), 1, tag)) })
		}
		both.Wait()
	})},
	"beside a rank at work": {"deadlock...rank 1 is in Recv(source 1, tag 0)", each(
		func(mpi.Comm) { time.Sleep(time.Hour) },
		func(w mpi.Comm) { got(w.Recv(ints(1), 1, 0)) },
	)},
	"values": {"deadlock...rank 0 is in value.Recv(source 1, tag 3) at mistakes_test.go:...rank 1 is in value.Bcast at mistakes_test.go", each(
		func(w mpi.Comm) { _, _, _ = value.Recv[string](context.Background(), w, 1, 3) },
		func(w mpi.Comm) { got(value.Bcast(context.Background(), w, "", 0)) },
	)},
	"fortran style": {"deadlock...rank 0 is in Barrier at mistakes_test.go", each(func(mpi.Comm) {
		mpif.MPI_BARRIER(mpif.MPI_COMM_WORLD, new(int))
	})},
	"fence is missing": {"deadlock...rank 0 is in Win_fence at...on the window made at...rank 1 is in Barrier", func(w mpi.Comm) {
		if win := window(w); w.Rank() == 0 {
			do(win.Fence(0))
		}
		do(w.Barrier())
	}},
	"window is missing": {"deadlock...rank 0 is in Win_allocate", each(func(w mpi.Comm) { window(w) })},
	"complete is missing": {"deadlock...rank 0 is in Win_wait", func(w mpi.Comm) {
		if win := window(w); w.Rank() == 0 {
			do(win.Post(other(w), 0))
			do(win.Wait())
		}
	}},
	"lock is kept": {"deadlock...rank 0 is in Barrier...rank 1 is in Win_", func(w mpi.Comm) {
		win := window(w)
		lock := func() {
			do(win.Lock(mpi.LockExclusive, 0, 0))
			do(win.Put(ints(1), 0, 0, 1, mpi.Int32T))
			do(win.Flush(0))
		}
		if w.Rank() == 0 {
			lock()
		}
		if do(w.Barrier()); w.Rank() == 1 {
			lock()
		}
		do(w.Barrier())
	}},
	"file": {"deadlock...rank 0 is in File_set_size at...on the file made at", func(w mpi.Comm) {
		name := filepath.Join(os.Getenv("MPITEST_DIR"), "file")
		if file := got(w.FileOpen(name, mpi.ModeCreate|mpi.ModeWronly, mpi.InfoNull)); w.Rank() == 0 {
			do(file.SetSize(8))
		}
	}},

	"different collectives": {"ranks call different collectives...rank 0 calls Bcast at...rank 1 calls Barrier at", each(
		func(w mpi.Comm) { do(w.Bcast(ints(1), 0)) },
		func(w mpi.Comm) { do(w.Barrier()) },
	)},
	"different roots": {"ranks disagree in the root...rank 0 calls Reduce at...with root 1...with root 0", func(w mpi.Comm) {
		do(w.Reduce(ints(1), ints(1), mpi.Sum, 1-w.Rank()))
	}},
	"different operations": {"ranks disagree in the operation...MPI_SUM...MPI_MAX", func(w mpi.Comm) {
		got(got(w.Iallreduce(ints(1), ints(1), []mpi.Op{mpi.Sum, mpi.Max}[w.Rank()])).Wait())
	}},
	"different counts": {"ranks disagree in the count or the type...rank 0...2 int32...rank 1...1 int32", func(w mpi.Comm) {
		do(w.Reduce(ints(2-w.Rank()), ints(2), mpi.Sum, 0))
	}},
	"different types": {"ranks disagree in the count or the type...rank 0 expects 1 int32 from rank 1 in Gather...rank 1 has 1 float32 for rank 0", each(
		func(w mpi.Comm) { do(w.Gather(ints(1), ints(2), 0)) },
		func(w mpi.Comm) { do(w.Gather(floats(1), mpi.Buffer{}, 0)) },
	)},
	"varying counts": {"ranks disagree in the count...rank 0 expects 3 int32 from rank 1 in Gatherv...rank 1 has 2 int32", func(w mpi.Comm) {
		do(w.Gatherv(ints(2), ints(5), []int{2, 3}, nil, 0))
	}},
	"slices": {"ranks disagree in the operation...rank 0 calls plain.Allreduce at mistakes_test.go", func(w mpi.Comm) {
		got(plain.Allreduce(w, 1, []mpi.Op{mpi.Sum, mpi.Max}[w.Rank()]))
	}},
	"collective on one rank": {"not all ranks called a collective...rank 0 called Bcast at...rank 1 did not", each(
		func(w mpi.Comm) { do(w.Bcast(ints(0), 0)) },
	)},

	"message of another type": {"a message and its receive disagree...rank 0 sends 4 int32 with tag 7 in Send at...rank 1 receives it as 4 float32 in Irecv at", each(
		func(w mpi.Comm) { do(w.Send(ints(4), 1, 7)) },
		func(w mpi.Comm) { got(got(w.Irecv(floats(4), mpi.AnySource, mpi.AnyTag)).Wait()) },
	)},
	"message too long": {"a message was longer than its receive...rank 0 sends 4 int32...rank 1 receives it as 2 int32 in Recv at", each(
		func(w mpi.Comm) { do(w.Send(ints(4), 1, 0)) },
		func(w mpi.Comm) { panic(errorOf(w.Recv(ints(2), 0, 0))) },
	)},
	"message of another struct": {"a message and its receive disagree...2 × {1 int32, 1 float32}...2 × {1 float32, 1 int32} in Mrecv", func(w mpi.Comm) {
		types := []mpi.Datatype{mpi.Int32T, mpi.Float, mpi.Int32T}[w.Rank():][:2]
		buffer := mpi.SliceAs(make([]byte, 16), 2, committed(mpi.TypeCreateStruct([]int{1, 1}, []int{0, 4}, types)))
		if w.Rank() == 0 {
			do(w.Send(buffer, 1, 0))
			return
		}
		message, _, err := w.Mprobe(0, 0)
		do(err)
		got(message.Mrecv(buffer))
	}},

	"send buffer changed": {"a buffer was changed while it was being sent...rank 0 started Isend(dest 1, tag 0) at...before Wait at", each(
		func(w mpi.Comm) {
			matrix := make([]int32, 16)
			request := got(w.Isend(mpi.SliceAs(matrix, 1, committed(mpi.Int32T.Vector(4, 1, 4))), 1, 0))
			matrix[12]++
			got(request.Wait())
		},
		func(w mpi.Comm) { got(w.Recv(ints(4), 0, 0)) },
	)},
	"put buffer changed": {"a buffer was changed...started Put at...before Win_fence at", func(w mpi.Comm) {
		win, data := window(w), make([]int32, 4)
		do(win.Fence(0))
		do(win.Put(mpi.Slice(data), 1-w.Rank(), 0, 4, mpi.Int32T))
		data[3]++
		do(win.Fence(0))
	}},
	"receives overlap": {"two receives write the same memory...started Irecv(source 1, tag 0)...posts Recv at", each(func(w mpi.Comm) {
		data := make([]int32, 8)
		got(w.Irecv(mpi.Slice(data[:5]), 1, 0))
		got(w.Recv(mpi.Slice(data[4:]), 1, 1))
	})},

	"request never waited for": {"requests are unfinished...rank 1 has not waited for Irecv(source 0, tag 5) at", each(
		func(w mpi.Comm) { do(w.Send(ints(1), 1, 5)) },
		func(w mpi.Comm) { got(w.Irecv(ints(1), 0, 5)) },
	)},
	"receive is missing": {"deadlock...rank 1 is in Finalize...rank 0 has sent rank 1 a message with tag 5 that is not received, in Send at", each(
		func(w mpi.Comm) { do(w.Send(ints(1), 1, 5)) },
	)},
	"value never received": {"messages were never received...rank 0 has sent rank 1 a message with tag 5...value.Send at mistakes_test.go", each(
		func(w mpi.Comm) { do(value.Send(context.Background(), w, "lost", 1, 5)) },
	)},
}
