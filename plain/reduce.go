package plain

import (
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
)

// Allreduce combines every rank's x with op, and returns the result on every rank.
func Allreduce[T any](comm mpi.Comm, x T, op mpi.Op) (_ T, err error) {
	defer in("Allreduce", &err)
	return combine(comm, x, func(_ *call, own, result mpi.Buffer) (bool, error) {
		return true, comm.Allreduce(own, result, op)
	})
}

// Reduce is [Allreduce] with the result at the root, and the zero value elsewhere.
func Reduce[T any](comm mpi.Comm, x T, op mpi.Op, root int) (_ T, err error) {
	defer in("Reduce", &err)
	return combine(comm, x, func(c *call, own, result mpi.Buffer) (bool, error) {
		if _, err := c.agree(root, 1); err != nil {
			return false, err
		}
		return c.rank == root, comm.Reduce(own, result, op, root)
	})
}

// Scan combines the x of ranks 0 up to and including this one.
func Scan[T any](comm mpi.Comm, x T, op mpi.Op) (_ T, err error) {
	defer in("Scan", &err)
	return combine(comm, x, func(_ *call, own, result mpi.Buffer) (bool, error) {
		return true, comm.Scan(own, result, op)
	})
}

// Exscan combines the x of the ranks before this one. Rank 0 gets the zero value. With
// [mpi.Sum], it turns each rank's count into its offset.
func Exscan[T any](comm mpi.Comm, x T, op mpi.Op) (_ T, err error) {
	defer in("Exscan", &err)
	return combine(comm, x, func(c *call, own, result mpi.Buffer) (bool, error) {
		return c.rank > 0, comm.Exscan(own, result, op)
	})
}

// combine runs a reduction in the call's memory, since x itself would escape to the heap.
func combine[T any](comm mpi.Comm, x T, reduce func(c *call, own, result mpi.Buffer) (valid bool, err error)) (result T, err error) {
	c, err := begin[T](comm)
	if err != nil {
		return result, err
	}
	defer c.end()
	var both []T
	if c.fault == nil {
		c.words = room(c.words, (2*c.width+7)/8, nil)
		both = unsafe.Slice((*T)(unsafe.Pointer(&c.words[0])), 2)
	} else {
		both = make([]T, 2)
	}
	both[0], both[1] = x, result
	valid, err := reduce(c, mpi.Ptr(&both[0]), mpi.Ptr(&both[1]))
	if valid && err == nil {
		result = both[1]
	}
	return result, err
}
