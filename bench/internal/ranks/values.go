//go:build mpibench

package main

import (
	"context"
	"fmt"

	"github.com/mpigen/mpigen/pool"
	"github.com/mpigen/mpigen/value"
)

type progress struct {
	Name string
	Step int
	Loss float64
}

func (p progress) digest() float64 { return float64(len(p.Name)+p.Step) + p.Loss }

type entry struct {
	ID     int
	Name   string
	Scores map[string]float64
}

func makeEntries() []entry {
	entries := make([]entry, 10_000)
	for i := range entries {
		x := float64(i + rank)
		entries[i] = entry{i, fmt.Sprint("record-", i), map[string]float64{"alpha": x, "beta": x / 2, "gamma": x / 4}}
	}
	return entries
}

func digestEntries(entries []entry) (digest float64) {
	for _, e := range entries {
		digest += float64(e.ID+len(e.Name)) + e.Scores["alpha"] + e.Scores["beta"] + e.Scores["gamma"]
	}
	return digest
}

func mine() progress { return progress{"anneal", 7 + rank, 0.5} }

var values = []benchmark{
	roundTrip("Struct", nil, mine, progress.digest),
	roundTrip("Records", nil, makeEntries, digestEntries),
	roundTrip("Floats", []int{kib, mib}, func() []float64 { return in }, func(x []float64) float64 { return x[0] + x[count-1] }),
	{name: "Bcast", ours: func() { out[0] = get(value.Bcast(ctx, world, mine(), 0)).digest() }},
	{name: "Allgather", ours: func() { out[0] = get(value.Allgather(ctx, world, mine()))[peer].digest() }},
	{name: "Alltoall", ours: func() { out[0] = get(value.Alltoall(ctx, world, []progress{mine(), mine()}))[peer].digest() }},
	{name: "Allreduce", ours: func() { out[0] = get(value.Allreduce(ctx, world, in[0], func(a, b float64) float64 { return a + b })) }},
}

// roundTrip is a ping-pong of a value.
func roundTrip[T any](name string, sizes []int, create func() T, digest func(T) float64) benchmark {
	var sent, received, zero T
	return benchmark{
		name: name, sizes: sizes,
		setup: func() func() { sent = create(); return func() { sent = zero } },
		after: func() { out[count-1], received = digest(received), zero },
		ours: pingPong(
			func() { must(value.Send(ctx, world, sent, peer, 0)) },
			func() {
				var err error
				received, _, err = value.Recv[T](ctx, world, peer, 0)
				must(err)
			}),
	}
}

var tasks = make([]int, 1000)

var pools = []benchmark{{
	name: "Map",
	before: func() {
		for i := range tasks {
			tasks[i] = i
		}
	},
	ours: func() {
		out[0] = 0
		for i, square := range get(pool.Map(ctx, world, tasks, func(_ context.Context, x int) (int, error) { return x * x, nil })) {
			out[0] += float64(i * square)
		}
	},
}}
