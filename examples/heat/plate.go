package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
)

const hot = 100

// A plate is one rank's block of the whole. Around the block lies a halo, one cell wide,
// which holds the neighbours' nearest cells or the temperature of the edge.
type plate struct {
	grid        mpi.Comm
	dims        []int // ranks down and across
	size, step  int
	rows, cols  int
	cells, next []float64

	// The shapes of a column and of the block within cells, and of the block within the whole.
	column, interior, place mpi.Datatype
}

func newPlate(world mpi.Comm, size int) (p *plate, err error) {
	p = &plate{size: size}
	if p.dims, err = mpi.DimsCreate(world.Size(), []int{0, 0}); err != nil {
		return nil, err
	}
	if size < slices.Max(p.dims) {
		return nil, fmt.Errorf("a plate of size %d is too small for %d by %d ranks", size, p.dims[0], p.dims[1])
	}
	if p.grid, err = world.CartCreate(p.dims, []bool{false, false}, true); err != nil {
		return nil, err
	}
	start, shape, err := p.block(p.grid.Rank())
	if err != nil {
		return nil, err
	}
	p.rows, p.cols = shape[0], shape[1]
	p.cells = make([]float64, (p.rows+2)*(p.cols+2))
	if start[0] == 0 {
		for j := range p.cols + 2 {
			p.cells[j] = hot
		}
	}
	p.next = slices.Clone(p.cells)

	if p.column, err = mpi.Committed(mpi.Double.Vector(p.rows, 1, p.cols+2)); err != nil {
		return nil, err
	}
	if p.interior, err = mpi.Committed(mpi.Double.CreateSubarray([]int{p.rows + 2, p.cols + 2}, shape, []int{1, 1}, mpi.OrderC)); err != nil {
		return nil, err
	}
	p.place, err = p.placeOf(p.grid.Rank())
	return p, err
}

func (p *plate) free() error {
	return errors.Join(p.column.Free(), p.interior.Free(), p.place.Free(), p.grid.Free())
}

// block returns the first cell of a rank's block, and its rows and columns.
func (p *plate) block(rank int) (start, shape []int, err error) {
	coords, err := p.grid.CartCoords(rank)
	for d, c := range coords {
		from, to := c*p.size/p.dims[d], (c+1)*p.size/p.dims[d]
		start, shape = append(start, from), append(shape, to-from)
	}
	return start, shape, err
}

// placeOf returns the datatype of a rank's block within the whole plate.
func (p *plate) placeOf(rank int) (mpi.Datatype, error) {
	start, shape, err := p.block(rank)
	if err != nil {
		return mpi.DatatypeNull, err
	}
	return mpi.Committed(mpi.Double.CreateSubarray([]int{p.size, p.size}, shape, start, mpi.OrderC))
}

func (p *plate) at(row, col int) int { return row*(p.cols+2) + col }

// advance takes one explicit time step.
func (p *plate) advance() error {
	row := func(i int) mpi.Buffer { return mpi.Slice(p.cells[p.at(i, 1):][:p.cols]) }
	column := func(j int) mpi.Buffer { return mpi.SliceAs(p.cells[p.at(1, j):], 1, p.column) }
	if err := p.exchange(0, row, p.rows); err != nil {
		return err
	}
	if err := p.exchange(1, column, p.cols); err != nil {
		return err
	}
	for i := 1; i <= p.rows; i++ {
		above, here, below := p.cells[p.at(i-1, 0):], p.cells[p.at(i, 0):], p.cells[p.at(i+1, 0):]
		for j := 1; j <= p.cols; j++ {
			p.next[p.at(i, j)] = (above[j] + below[j] + here[j-1] + here[j+1] + here[j]) / 5
		}
	}
	p.cells, p.next = p.next, p.cells
	p.step++
	return nil
}

// exchange fills the halo along one dimension, in which the block has lines 1 to n.
// Past an edge the neighbour is ProcNull, so the halo there keeps its temperature.
func (p *plate) exchange(dimension int, line func(int) mpi.Buffer, n int) error {
	before, after, err := p.grid.CartShift(dimension, 1)
	if err != nil {
		return err
	}
	if _, err := p.grid.Sendrecv(line(n), after, 0, line(0), before, 0); err != nil {
		return err
	}
	_, err = p.grid.Sendrecv(line(1), before, 0, line(n+1), after, 0)
	return err
}

// own is the block without its halo.
func (p *plate) own() mpi.Buffer { return mpi.SliceAs(p.cells, 1, p.interior) }

// gather returns the whole plate on rank 0, row by row.
func (p *plate) gather() (whole []float64, err error) {
	const tag = 1
	sending, err := p.grid.Isend(p.own(), 0, tag)
	if err != nil {
		return nil, err
	}
	if p.grid.Rank() == 0 {
		whole = make([]float64, p.size*p.size)
		for rank := range p.grid.Size() {
			place, err := p.placeOf(rank)
			if err != nil {
				return nil, err
			}
			_, err = p.grid.Recv(mpi.SliceAs(whole, 1, place), rank, tag)
			if err := errors.Join(err, place.Free()); err != nil {
				return nil, err
			}
		}
	}
	_, err = sending.Wait()
	return whole, err
}
