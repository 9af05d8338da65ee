// Sweep finds the angle at which a ball flies furthest through air. A pool hands the
// angles to the ranks as they come free, and each time that they are all done it gets more
// around the best. With -journal, a sweep that was killed goes on where it was.
//
//	go run -exec "mpiexec -n 2" ./examples/sweep -journal sweep.journal
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool"
)

var (
	drag    = flag.Float64("drag", 0.005, "deceleration over the square of the speed, in 1/m")
	journal = flag.String("journal", "", "the file that keeps finished throws")
)

// A throw travels between ranks, so its fields are exported.
type throw struct{ Degrees, Speed, Drag float64 }

func main() {
	flag.Parse()
	mpi.Main(func(world mpi.Comm) error {
		options := pool.Options{Journal: *journal, Progress: os.Stderr}
		return pool.Run(context.Background(), world, distance, options, search)
	})
}

// search runs on rank 0 alone.
func search(e *pool.Executor[throw, float64]) error {
	best, longest := 45.0, 0.0
	for _, step := range []float64{5, 0.5} {
		for k := -8.0; k <= 8; k++ {
			e.Submit(throw{Degrees: best + k*step, Speed: 40, Drag: *drag})
		}
		for future := range e.Completed() {
			length, err := future.Wait()
			if err != nil {
				return err
			}
			if length > longest {
				best, longest = future.Input.Degrees, length
			}
		}
	}
	fmt.Printf("the longest throw is %.1f m, at %.1f degrees\n", longest, best)
	return nil
}

// distance follows the ball until it lands.
func distance(_ context.Context, t throw) (x float64, err error) {
	if t.Drag < 0 {
		return 0, fmt.Errorf("the drag %v is negative", t.Drag)
	}
	const gravity, dt = 9.81, 1e-5
	sin, cos := math.Sincos(t.Degrees * math.Pi / 180)
	for y, vx, vy := 0.0, t.Speed*cos, t.Speed*sin; y >= 0; x, y = x+vx*dt, y+vy*dt {
		slowing := t.Drag * math.Hypot(vx, vy)
		vx, vy = vx-slowing*vx*dt, vy-(slowing*vy+gravity)*dt
	}
	return x, nil
}
