// Hello is the program whose first build is timed.
package main

import "github.com/mpigen/mpigen/generated/mpi"

func main() { mpi.Main(func(world mpi.Comm) error { return world.Barrier() }) }
