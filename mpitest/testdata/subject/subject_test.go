// Package subject holds tests that go wrong on purpose, for mpitest's own to run.
package subject

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

var word = flag.String("word", "", "a flag of the user's")

// onRankOne runs f on one rank, while the other waits for it.
func onRankOne(t *testing.T, f func(t *testing.T)) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		if world.Rank() == 1 {
			f(t)
		}
		_ = world.Barrier()
	})
}

func TestError(t *testing.T) { onRankOne(t, func(t *testing.T) { t.Error("the wrong sum") }) }
func TestFatal(t *testing.T) { onRankOne(t, func(t *testing.T) { t.Fatal("no way on") }) }
func TestPanic(t *testing.T) { onRankOne(t, func(*testing.T) { panic("out of range") }) }
func TestExit(t *testing.T)  { mpitest.Run(t, 1, func(*testing.T, mpi.Comm) { os.Exit(0) }) }
func TestSkip(t *testing.T)  { onRankOne(t, func(t *testing.T) { t.Skip("not here") }) }

func TestFailThenBlock(t *testing.T) {
	onRankOne(t, func(t *testing.T) {
		t.Run("inner", func(t *testing.T) { t.Fatal("no way on") })
		time.Sleep(time.Hour)
	})
}

func TestSkipHidesNoCrash(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		if world.Rank() == 0 {
			t.Skip("not here")
		}
		panic("out of range")
	})
}

func TestDeadlock(t *testing.T) {
	mpitest.Job{Ranks: 2, Timeout: 4 * time.Second}.Run(t, func(_ *testing.T, world mpi.Comm) {
		if world.Rank() == 0 {
			stuckInBarrier(world)
		}
		stuckInGo()
	})
}

func stuckInBarrier(world mpi.Comm) { _ = world.Barrier() }
func stuckInGo()                    { time.Sleep(time.Hour) }

func TestSubtests(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, _ mpi.Comm) {
		t.Run("good", func(t *testing.T) { t.Log("ran with", *word) })
		t.Run("bad", func(t *testing.T) { t.Error("ran too") })
	})
}

func TestChildFails(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, world mpi.Comm) {
		other, err := mpi.CommGetParent()
		if other != mpi.CommNull {
			t.Error("the wrong sum")
		} else if other, _, err = world.Spawn(os.Args[0], os.Args[1:], 1, mpi.InfoNull, 0); err != nil {
			t.Fatal("cannot spawn")
		}
		_ = other.Disconnect()
	})
}

func TestCovered(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) { t.Log(Role(world.Rank())) })
}

func TestRace(t *testing.T) {
	onRankOne(t, func(*testing.T) {
		shared, done := 0, make(chan int)
		go func() { shared++; done <- 0 }()
		shared++
		<-done
	})
}

func TestMistake(t *testing.T) {
	mpitest.Run(t, 2, func(_ *testing.T, world mpi.Comm) { _ = world.Bcast(mpi.Buffer{}, world.Rank()) })
}
