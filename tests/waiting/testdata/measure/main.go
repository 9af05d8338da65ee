// Measure takes one set of figures on two ranks, and prints each as "figure VALUE UNIT".
package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

var (
	world      mpi.Comm
	rank, peer int
)

func main() {
	measurements := map[string]func(){
		"long": longWaits, "prompt": promptReply, "late": lateTransfer, "value": values, "pool": tasks,
	}
	mpi.Main(func(comm mpi.Comm) error {
		world, rank, peer = comm, comm.Rank(), 1-comm.Rank()
		measurements[os.Args[1]]()
		return nil
	})
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func report(figure float64, unit string) {
	if rank == 0 {
		fmt.Println("figure", figure, unit)
	}
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// oneWay returns the nanoseconds that a message takes, over some round trips.
func oneWay(trips int, send, receive func()) float64 {
	check(world.Barrier())
	began := time.Now()
	for range trips {
		if rank == 0 {
			send()
			receive()
		} else {
			receive()
			send()
		}
	}
	return float64(time.Since(began)) / float64(2*trips)
}

// compare takes two timings in turn, and returns the median of the first and of its ratio to the second.
func compare(rounds int, subject, baseline func() float64) (time, ratio float64) {
	var times, ratios []float64
	for range rounds {
		t := subject()
		times, ratios = append(times, t), append(ratios, t/baseline())
	}
	return median(times), median(ratios)
}
