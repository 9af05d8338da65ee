package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/plain"
	"github.com/mpigen/mpigen/value"
)

// The size of these cases is the bytes that go from one rank to another.

// onBuffers makes a case whose operation reuses two buffers, of one block or of one a rank.
func onBuffers(sendsEach, receivesEach bool, operation func(in, out []float64)) work {
	return func(size int) (func(), func() float64) {
		blocks := map[bool]int{false: 1, true: ranks}
		in, out := numbers(blocks[sendsEach]*size/8), make([]float64, blocks[receivesEach]*size/8)
		return func() { operation(in, out) }, func() float64 { return sampled(out) }
	}
}

var buffers = map[string]work{
	"mpi/Sendrecv": onBuffers(false, false, func(in, out []float64) {
		get(world.Sendrecv(mpi.Slice(in), rank^1, 0, mpi.Slice(out), rank^1, 0))
	}),
	"mpi/PingPong": onBuffers(false, false, func(in, out []float64) {
		if rank%2 == 0 {
			must(world.Send(mpi.Slice(in), rank^1, 0))
		}
		if get(world.Recv(mpi.Slice(out), rank^1, 0)); rank%2 == 1 {
			must(world.Send(mpi.Slice(in), rank^1, 0))
		}
	}),
	"mpi/Bcast": onBuffers(false, false, func(in, out []float64) {
		if rank == 0 {
			out = in
		}
		must(world.Bcast(mpi.Slice(out), 0))
	}),
	"mpi/Allreduce": onBuffers(false, false, func(in, out []float64) { must(world.Allreduce(mpi.Slice(in), mpi.Slice(out), mpi.Sum)) }),
	"mpi/Allgather": onBuffers(false, true, func(in, out []float64) { must(world.Allgather(mpi.Slice(in), mpi.Slice(out))) }),
	"mpi/Alltoall":  onBuffers(true, true, func(in, out []float64) { must(world.Alltoall(mpi.Slice(in), mpi.Slice(out))) }),
}

// onParts makes a case whose operation replaces its last result. It gets a block for each rank.
func onParts(operation func(in []float64, counts []int, last *plain.Parts[float64])) work {
	return func(size int) (func(), func() float64) {
		in, counts, last := numbers(ranks*size/8), slices.Repeat([]int{size / 8}, ranks), new(plain.Parts[float64])
		return func() { operation(in, counts, last) }, func() float64 { return sampled(last.Data) }
	}
}

var slicesOfAnyLength = map[string]work{
	"plain/Alltoall": onParts(func(in []float64, counts []int, last *plain.Parts[float64]) {
		get(plain.Alltoall(world, in, counts, last))
	}),
	"plain/Allgather": onParts(func(in []float64, counts []int, last *plain.Parts[float64]) {
		get(plain.Allgather(world, in[:counts[0]], last))
	}),
	"plain/Gather": onParts(func(in []float64, counts []int, last *plain.Parts[float64]) {
		get(plain.Gather(world, in[:counts[0]], 0, last))
	}),
	"plain/Scatter": onParts(func(in []float64, counts []int, last *plain.Parts[float64]) {
		last.Data = get(plain.Scatter(world, in, counts, 0, last.Data))
	}),
	"plain/Bcast": onParts(func(in []float64, counts []int, last *plain.Parts[float64]) {
		if rank == 0 {
			last.Data = in[:counts[0]]
		}
		last.Data = get(plain.Bcast(world, last.Data, 0))
	}),
}

var cancellable, _ = context.WithCancelCause(context.Background())

// values has each case twice: with a context that cannot end, and with one that can.
func values() map[string]work {
	cases := map[string]work{"value/Shuffle": shuffle}
	for name, collective := range map[string]func(context.Context, [][]float64) [][]float64{
		"value/Alltoall":  func(ctx context.Context, in [][]float64) [][]float64 { return get(value.Alltoall(ctx, world, in)) },
		"value/Allgather": func(ctx context.Context, in [][]float64) [][]float64 { return get(value.Allgather(ctx, world, in[0])) },
		"value/Bcast": func(ctx context.Context, in [][]float64) [][]float64 {
			return [][]float64{get(value.Bcast(ctx, world, in[0], 0))}
		},
	} {
		for suffix, ctx := range map[string]context.Context{"": context.Background(), "@cancellable": cancellable} {
			cases[name+suffix] = func(size int) (func(), func() float64) {
				in, out := slices.Collect(slices.Chunk(numbers(ranks*size/8), size/8)), [][]float64(nil)
				return func() { out = collective(ctx, in) }, func() float64 { return sampled(slices.Concat(out...)) }
			}
		}
	}
	return cases
}

type record struct {
	Key   string
	ID    int
	Score float64
}

// shuffle sends each rank n records.
func shuffle(n int) (func(), func() float64) {
	in, out := make([][]record, ranks), [][]record(nil)
	for k := range ranks * n {
		in[k/n] = append(in[k/n], record{fmt.Sprint("key-", 7*k+rank), k, float64(k) / 2})
	}
	return func() { out = get(value.Alltoall(context.Background(), world, in)) }, func() (digest float64) {
		for _, r := range slices.Concat(out...) {
			digest += float64(len(r.Key)+r.ID) + r.Score
		}
		return digest
	}
}
