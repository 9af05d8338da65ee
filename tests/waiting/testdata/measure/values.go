package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool"
)

type job struct {
	Name   string
	Params map[string]float64
}

type record struct {
	ID    int
	Name  string
	Score float64
	Tags  map[string]int
}

// compareValue compares a value's trip with that of a buffer of some bytes.
func compareValue[T any](ctx context.Context, name string, v T, bytes, rounds, trips int) {
	buffer := mpi.Slice(make([]byte, bytes))
	ns, ratio := compare(rounds,
		func() float64 { return oneWay(trips, func() { sendValue(ctx, v) }, func() { receiveValue[T](ctx) }) },
		func() float64 {
			return oneWay(trips, func() { check(world.Send(buffer, peer, 0)) }, func() { must(world.Recv(buffer, peer, 0)) })
		})
	report(ns/1e3, "us/"+name)
	report(ratio, "x-Send/"+name)
}

func values() {
	ctx := context.Background()
	records := make([]record, 10_000)
	for k := range records {
		records[k] = record{k, fmt.Sprint("record-", k), float64(k) / 3, map[string]int{"a": k, "b": 2, "c": 3}}
	}
	compareValue(ctx, "plain", struct{ X, Y float64 }{1, 2}, 16, 101, 500)
	compareValue(ctx, "small", job{"anneal", map[string]float64{"beta": 0.5}}, 16, 101, 500)
	compareValue(ctx, "records", records, 600_000, 21, 2)
	compareValue(ctx, "16MiB", make([]float64, 2<<20), 16<<20, 11, 2)
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	compareValue(cancellable, "16MiB-cancellable", make([]float64, 2<<20), 16<<20, 11, 2)
}

// tasks measures the rate of trivial tasks, and how busy tasks of a few lengths keep the ranks.
func tasks() {
	timeMap := func(n int, length time.Duration) float64 {
		var samples []float64
		for range 5 {
			check(world.Barrier())
			began := time.Now()
			must(pool.Map(context.Background(), world, make([]int, n), func(_ context.Context, x int) (int, error) {
				if length > 0 {
					for began := time.Now(); time.Since(began) < length; {
					}
				}
				return x + 1, nil
			}))
			samples = append(samples, time.Since(began).Seconds())
		}
		return median(samples)
	}
	report(1e6*timeMap(0, 0), "us/empty-Map")
	report(1000/timeMap(1000, 0), "tasks/s/1000")
	report(100_000/timeMap(100_000, 0), "tasks/s/100000")
	for _, length := range []time.Duration{100 * time.Microsecond, 5 * time.Millisecond, 50 * time.Millisecond} {
		const ideal = 400 * time.Millisecond
		report(100*ideal.Seconds()/timeMap(world.Size()*int(ideal/length), length), fmt.Sprintf("%%busy/%gms", length.Seconds()*1e3))
	}
}
