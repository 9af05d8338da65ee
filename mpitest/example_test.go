package mpitest_test

import (
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

func ExampleRun() {
	_ = func(t *testing.T) { // func TestBarrier(t *testing.T)
		mpitest.Run(t, 3, func(t *testing.T, world mpi.Comm) {
			if err := world.Barrier(); err != nil {
				t.Fatal(err)
			}
		})
	}
}
