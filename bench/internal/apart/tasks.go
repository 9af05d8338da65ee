package main

import (
	"context"

	"github.com/mpigen/mpigen/pool"
)

// The size of these cases is the number of tasks.
var tasks = map[string]work{
	"pool/Trivial": submitting(func(k int) float64 { return float64(k * k) }),
	"pool/Uneven":  submitting(uneven),
	// With no pool, and the tasks dealt out perfectly.
	"pool/Uneven@ideal": func(n int) (func(), func() float64) {
		var sum float64
		return func() {
			sum = 0
			for k := range n {
				if k/unevenKinds%ranks == rank {
					sum += uneven(k)
				}
			}
		}, func() float64 { return sum }
	},
}

const unevenKinds = 10

// uneven computes for about a tenth of a millisecond to ten.
func uneven(k int) float64 {
	x, kind := uint64(k), 7*k%unevenKinds+1
	for range 25_000 * kind * kind {
		x = random(int(x))
	}
	return float64(x % 1000)
}

func submitting(task func(int) float64) work {
	return func(n int) (func(), func() float64) {
		var sum float64
		lead := func(e *pool.Executor[int, float64]) error {
			for k := range n {
				e.Submit(k)
			}
			sum = 0
			for future := range e.Completed() {
				sum += get(future.Wait())
			}
			return nil
		}
		run := func(_ context.Context, k int) (float64, error) { return task(k), nil }
		return func() { must(pool.Run(context.Background(), world, run, pool.Options{}, lead)) }, func() float64 { return sum }
	}
}
