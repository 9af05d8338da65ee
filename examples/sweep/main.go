// Sweep finds the angle at which a ball flies furthest through air. A pool hands the
// angles to the ranks as they come free, and rank 0 shows the progress.
//
//	go build ./examples/sweep && mpiexec -n 2 ./sweep
package main

import (
	"context"
	"flag"
	"fmt"
	"math"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool"
)

var drag = flag.Float64("drag", 0.005, "deceleration over the square of the speed, in 1/m")

// A throw travels between ranks, so its fields are exported.
type throw struct{ Degrees, Speed, Drag float64 }

func main() {
	flag.Parse()
	mpi.Main(run)
}

func run(world mpi.Comm) error {
	var throws []throw
	for degrees := 20.0; degrees <= 60; degrees++ {
		throws = append(throws, throw{Degrees: degrees, Speed: 40, Drag: *drag})
	}

	var best pool.Result[float64]
	done := 0
	// Every rank works inside this loop, and only rank 0 gets results.
	for result, err := range pool.Stream(context.Background(), world, throws, distance) {
		if err != nil {
			return err
		}
		if result.Value > best.Value {
			best = result
		}
		done++
		fmt.Printf("\r%d/%d angles", done, len(throws))
	}
	if world.Rank() == 0 {
		fmt.Printf("\nthe longest throw is %.1f m, at %v degrees\n", best.Value, throws[best.Index].Degrees)
	}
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
