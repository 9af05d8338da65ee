package observe_test

import (
	"errors"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

// smallCalls each move 8 bytes between two ranks, but for the first, which only enters the library.
var smallCalls = []struct {
	name string
	step func(world mpi.Comm, out, in mpi.Buffer) error
}{
	{"OneCall", func(mpi.Comm, mpi.Buffer, mpi.Buffer) error { return mpi.CommSelf.Barrier() }},
	{"PingPong", func(world mpi.Comm, out, in mpi.Buffer) (err error) {
		for turn := range 2 {
			if turn == world.Rank() {
				err = world.Send(out, 1-turn, 0)
			} else if err == nil {
				_, err = world.Recv(in, turn, 0)
			}
		}
		return err
	}},
	{"Exchange", func(world mpi.Comm, out, in mpi.Buffer) error {
		receive, err := world.Irecv(in, 1-world.Rank(), 0)
		send, other := world.Isend(out, 1-world.Rank(), 0)
		return errors.Join(err, other, mpi.Waitall([]mpi.Request{receive, send}, nil))
	}},
	{"Allreduce", func(world mpi.Comm, out, in mpi.Buffer) error { return world.Allreduce(out, in, mpi.Sum) }},
}

func BenchmarkTools(b *testing.B) {
	for _, c := range smallCalls {
		for _, tool := range [][2]string{{"off", "MPIGEN_CHECK=0"}, {"trace", "MPIGEN_TRACE=" + b.TempDir()}, {"check", "MPIGEN_CHECK=1"}} {
			b.Run(c.name+"/"+tool[0], func(b *testing.B) {
				mpitest.Job{Ranks: 2, Env: []string{tool[1]}}.Benchmark(b, func(b *testing.B, world mpi.Comm) {
					out, in := mpi.Ptr(new(float64)), mpi.Ptr(new(float64))
					for b.Loop() {
						if err := c.step(world, out, in); err != nil {
							b.Fatal(err)
						}
					}
				})
			})
		}
	}
}
