// Heat spreads heat through a square plate, whose top edge is held at 100 degrees and
// whose other edges at 0. The answer is the same, bit for bit, on any number of ranks.
//
//	go build ./examples/heat && mpiexec -n 2 ./heat -checkpoint heat.state -png heat.png
//
// If the checkpoint exists, the run goes on from it, also on another number of ranks.
package main

import (
	"errors"
	"flag"
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
)

var (
	size       = flag.Int("size", 256, "cells along an edge")
	steps      = flag.Int("steps", 20000, "the step to stop at")
	checkpoint = flag.String("checkpoint", "", "the file to resume from and save to")
	every      = flag.Int("every", 5000, "steps between checkpoints")
	picture    = flag.String("png", "", "the file to draw the plate in")
)

func main() {
	flag.Parse()
	mpi.Main(run)
}

func run(world mpi.Comm) error {
	if *every < 1 {
		return errors.New("-every must be at least 1")
	}
	p, err := newPlate(world, *size)
	if err != nil {
		return err
	}
	if *checkpoint != "" {
		if err := p.resume(*checkpoint); err != nil {
			return err
		}
	}
	first := p.step
	for p.step < *steps {
		if err := p.advance(); err != nil {
			return err
		}
		if *checkpoint != "" && (p.step%*every == 0 || p.step == *steps) {
			if err := p.save(*checkpoint); err != nil {
				return err
			}
		}
	}
	cells, err := p.gather()
	if err != nil {
		return err
	}
	if p.grid.Rank() == 0 {
		fmt.Printf("steps %d to %d: mean temperature %v\n", first, p.step, mean(cells))
		if *picture != "" {
			err = draw(*picture, cells, *size)
		}
	}
	return errors.Join(err, p.free())
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
