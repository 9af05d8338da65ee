package check_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool"
	"github.com/mpigen/mpigen/value"
)

// long is more than a hastened checker needs to conclude.
const long = 700 * time.Millisecond

// later makes rank 0 wait for rank 1, which waits for a message that rank 0 arranges to send in a while.
func later(arrange func(send func())) func(mpi.Comm) {
	return each(
		func(w mpi.Comm) {
			sent := make(chan struct{})
			arrange(func() {
				do(w.Send(ints(1), 1, 0))
				close(sent)
			})
			got(w.Recv(ints(1), 1, 0))
			<-sent
		},
		func(w mpi.Comm) {
			got(w.Recv(ints(1), 0, 0))
			do(w.Send(ints(1), 0, 0))
		},
	)
}

// rightPrograms look like the mistakes, and run on three ranks.
var rightPrograms = map[string]func(world mpi.Comm){
	"a slow rank": func(w mpi.Comm) {
		if w.Rank() == 1 {
			time.Sleep(long)
		}
		do(w.Barrier())
	},
	"a goroutine sends later": later(func(send func()) {
		go func() {
			<-time.After(long)
			send()
		}()
	}),
	"a timer sends later": later(func(send func()) { time.AfterFunc(long, send) }),
	"a wait with a deadline": func(w mpi.Comm) {
		ctx, cancel := context.WithTimeout(context.Background(), long)
		defer cancel()
		request := got(w.Irecv(ints(1), mpi.AnySource, 0))
		if _, err := request.WaitContext(ctx); !errors.Is(err, context.DeadlineExceeded) {
			panic(err)
		}
		do(request.Cancel())
		got(request.Wait())
	},
	"columns": func(w mpi.Comm) {
		column := committed(mpi.Int32T.Vector(4, 1, 4))
		matrix, next, previous := make([]int32, 16), (w.Rank()+1)%3, (w.Rank()+2)%3
		requests := []mpi.Request{
			got(w.Irecv(mpi.SliceAs(matrix, 1, column), previous, 0)),
			got(w.Irecv(mpi.SliceAs(matrix[1:], 1, column), previous, 1)),
			got(w.Isend(mpi.SliceAs(matrix[2:], 1, column), next, 0)),
			got(w.Isend(mpi.Slice([]int32{1, 2, 3, 4}), next, 1)),
		}
		matrix[3]++
		do(column.Free())
		do(mpi.Waitall(requests, nil))
	},
	"wildcards overtake": each(
		func(w mpi.Comm) {
			first, second := got(w.Irecv(ints(1), mpi.AnySource, mpi.AnyTag)), got(w.Irecv(floats(1), 1, 0))
			got(second.Wait())
			time.Sleep(long / 4)
			got(first.Wait())
		},
		func(w mpi.Comm) {
			do(w.Send(ints(1), 0, 0))
			do(w.Send(floats(1), 0, 0))
		},
	),
	"a probe tells the type": each(
		func(w mpi.Comm) {
			for range 40 {
				status := got(w.Probe(mpi.AnySource, 0))
				got(w.Recv(map[int]mpi.Buffer{4: ints(1), 8: floats(2)}[got(status.GetCount(mpi.Byte))], status.Source, 0))
			}
		},
		func(w mpi.Comm) {
			var senders sync.WaitGroup
			for range 20 {
				senders.Go(func() { do(w.Send(ints(1), 0, 0)) })
				senders.Go(func() { do(w.Send(floats(2), 0, 0)) })
			}
			senders.Wait()
		},
	),
	"short, raw and truncated messages": each(
		func(w mpi.Comm) {
			for range 3 {
				do(w.Send(ints(2), 1, 0))
			}
		},
		func(w mpi.Comm) {
			got(w.Recv(mpi.Slice(make([]struct {
				A, B int32
				C    float64
			}, 1)), 0, 0))
			got(w.Recv(mpi.Slice(make([]byte, 8)), 0, 0))
			_, _ = w.Recv(ints(1), 0, 0) // its error is for the program to deal with
		},
	),
	"a buffer is reused once its request is done": func(w mpi.Comm) {
		data := make([]int32, 1)
		request := got(w.Isend(mpi.Slice(data), (w.Rank()+1)%3, 0))
		got(w.Recv(ints(1), mpi.AnySource, 0))
		<-request.Done()
		data[0]++
		got(request.Wait())
	},
	"random traffic": func(w mpi.Comm) {
		// All ranks draw the same messages. Each has a type by its tag, and is waited for in any order.
		random := rand.New(rand.NewPCG(1, 2))
		var requests []mpi.Request
		for range 300 {
			from, to, tag := random.IntN(3), random.IntN(3), random.IntN(2)
			buffer := []func(int) mpi.Buffer{ints, floats}[tag]
			if w.Rank() == from {
				requests = append(requests, got(w.Isend(buffer(1), to, tag)))
			}
			if tag == 1 {
				from = mpi.AnySource
			}
			if w.Rank() == to {
				requests = append(requests, got(w.Irecv(buffer(2), from, tag)))
			}
		}
		for got(mpi.Waitsome(requests, nil)) != nil {
			continue
		}
	},
	"collectives": func(w mpi.Comm) {
		own, counts := w.Rank()+1, []int{1, 2, 3}
		triple := committed(mpi.Int32T.Contiguous(3))
		do(w.Bcast([]mpi.Buffer{mpi.SliceAs(make([]int32, 3), 1, triple), ints(3), ints(3)}[w.Rank()], 1))
		do(w.Gatherv(ints(own), ints(6), counts, nil, 2))
		do(w.Scatterv(ints(6), counts, nil, ints(own), 1))
		do(w.Allgatherv(mpi.InPlace, ints(6), counts, nil))
		do(w.Alltoallv(ints(6), counts, nil, ints(3*own), []int{own, own, own}, nil))
		do(w.ReduceScatter(ints(6), ints(own), counts, mpi.Sum))
		do(w.ReduceScatter(mpi.InPlace, ints(6), counts, mpi.Sum))
		do(w.Reduce([]mpi.Buffer{mpi.InPlace, ints(2), ints(2)}[w.Rank()], ints(2), mpi.Max, 0))
		do(w.Scatter(ints(3), []mpi.Buffer{mpi.InPlace, ints(1), ints(1)}[w.Rank()], 0))
		do(triple.Free())
	},
	"two groups": func(w mpi.Comm) {
		side := min(w.Rank(), 1)
		half := got(w.Split(side, 0))
		inter := got(half.IntercommCreate(0, w, 1-side, 9))
		do(inter.Bcast(ints(1), []int{mpi.Root, 0}[side]))
		if half.Rank() == 0 {
			got(inter.Sendrecv(ints(1), 0, 0, ints(1), mpi.AnySource, 0))
		}
		do(errors.Join(inter.Free(), half.Free()))
	},
	"epochs": func(w mpi.Comm) {
		win, all, data := window(w), got(w.Group()), make([]int32, 1)
		do(win.Post(all, 0))
		do(win.Start(all, 0))
		do(win.Put(mpi.Slice(data), 0, w.Rank(), 1, mpi.Int32T))
		if w.Rank() == 2 {
			time.Sleep(long)
		}
		do(win.Complete())
		data[0]++
		do(win.Wait())
		do(w.Barrier())
		do(win.Lock(mpi.LockExclusive, 0, 0))
		request := got(win.Rput(mpi.Slice(data), 0, 0, 1, mpi.Int32T))
		do(win.Flush(0))
		data[0]++
		got(request.Wait())
		do(errors.Join(win.Unlock(0), win.Free(), all.Free()))
	},
	"values and a pool": func(w mpi.Comm) {
		ctx := context.Background()
		if w.Rank() == 2 {
			time.Sleep(long)
		}
		got(value.Allgather(ctx, w, fmt.Sprint(w.Rank())))
		got(pool.Map(ctx, w, []time.Duration{long, 0, 0}, func(_ context.Context, d time.Duration) (int, error) {
			time.Sleep(d)
			return 0, nil
		}))
	},
}
