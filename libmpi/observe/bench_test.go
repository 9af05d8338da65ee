package observe_test

import (
	"errors"
	"fmt"
	"syscall"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

// steps each move 8 bytes to a peer and from it.
var steps = []struct {
	name string
	run  func(world mpi.Comm, peer int, out, in mpi.Buffer) error
}{
	{"Allreduce", func(world mpi.Comm, _ int, out, in mpi.Buffer) error { return world.Allreduce(out, in, mpi.Sum) }},
	{"Sendrecv", func(world mpi.Comm, peer int, out, in mpi.Buffer) error {
		_, err := world.Sendrecv(out, peer, 0, in, peer, 0)
		return err
	}},
	{"Waitall", func(world mpi.Comm, peer int, out, in mpi.Buffer) error {
		receive, err := world.Irecv(in, peer, 0)
		send, other := world.Isend(out, peer, 0)
		return errors.Join(err, other, mpi.Waitall([]mpi.Request{receive, send}, nil))
	}},
}

func processorTime() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkTools(b *testing.B) {
	tools := [][2]string{{"off", "MPIGEN_CHECK=0"}, {"trace", "MPIGEN_TRACE=" + b.TempDir()}, {"check", "MPIGEN_CHECK=1"}}
	for ranks := 1; ranks <= 2; ranks++ {
		for _, step := range steps {
			for _, tool := range tools {
				b.Run(fmt.Sprint("ranks=", ranks, "/", step.name, "/", tool[0]), func(b *testing.B) {
					mpitest.Job{Ranks: ranks, Env: []string{tool[1]}}.Benchmark(b, func(b *testing.B, world mpi.Comm) {
						out, in, began := mpi.Ptr(new(float64)), mpi.Ptr(new(float64)), processorTime()
						for b.Loop() {
							if err := step.run(world, ranks-1-world.Rank(), out, in); err != nil {
								b.Fatal(err)
							}
						}
						b.ReportMetric((processorTime()-began)/float64(b.N), "cpu-ns/op")
					})
				})
			}
		}
	}
}
