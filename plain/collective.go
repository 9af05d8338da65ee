package plain

import "github.com/mpigen/mpigen/generated/mpi"

// Bcast returns the root's data on every rank. On the others, data is memory to reuse.
func Bcast[T any](comm mpi.Comm, data []T, root int) (_ []T, err error) {
	defer in("Bcast", &err)
	c, err := begin[T](comm)
	if err != nil {
		return nil, err
	}
	defer c.end()
	if c.rank != root {
		data = data[:0]
	}
	length, err := c.agree(root, len(data))
	if err != nil {
		return nil, err
	}
	data = room(data, length, nil)
	return data, comm.Bcast(mpi.Slice(data), root)
}

// Gather returns every rank's data at the root, and no parts elsewhere.
func Gather[T any](comm mpi.Comm, data []T, root int, reuse *Parts[T]) (_ *Parts[T], err error) {
	defer in("Gather", &err)
	c, err := begin[T](comm)
	if err != nil {
		return nil, err
	}
	defer c.end()
	greatest, err := c.agree(root, len(data))
	if err != nil {
		return nil, err
	}
	if c.counts = c.counts[:0]; c.rank == root {
		c.counts = room(c.counts, c.size, nil)
	}
	if err := comm.Gather(mpi.Ptr(&c.terms[termLength]), mpi.Slice(c.counts), root); err != nil {
		return nil, err
	}
	got := reuse.expecting(c.counts, data)
	if greatest*c.size > intLimit {
		return got, moveWide(c, data, only(root, len(data)), got.Data, each(got.Counts, got.offsets))
	}
	return got, comm.Gatherv(mpi.Slice(data), mpi.Slice(got.Data), got.Counts, got.offsets, root)
}

// Allgather returns every rank's data on every rank.
func Allgather[T any](comm mpi.Comm, data []T, reuse *Parts[T]) (_ *Parts[T], err error) {
	defer in("Allgather", &err)
	c, err := begin[T](comm)
	if err != nil {
		return nil, err
	}
	defer c.end()
	if _, err := c.announce([]int{len(data)}, 1, mpi.Comm.Allgather); err != nil {
		return nil, err
	}
	got := reuse.expecting(c.counts, data)
	if len(got.Data) > intLimit {
		return got, moveWide(c, data, toAll(len(data)), got.Data, each(got.Counts, got.offsets))
	}
	return got, comm.Allgatherv(mpi.Slice(data), mpi.Slice(got.Data), got.Counts, got.offsets)
}

// Scatter deals out the root's data: the first counts[0] elements to rank 0, and so on.
// It returns this rank's. The other ranks' data and counts are ignored.
func Scatter[T any](comm mpi.Comm, data []T, counts []int, root int, reuse []T) (_ []T, err error) {
	defer in("Scatter", &err)
	c, err := begin[T](comm)
	if err != nil {
		return nil, err
	}
	defer c.end()
	if c.rank == root {
		c.divide(counts, len(data))
	} else {
		data, c.sending = nil, c.sending[:0]
	}
	total, err := c.agree(root, len(data))
	if err != nil {
		return nil, err
	}
	count := &c.terms[termLength]
	if err := comm.Scatter(mpi.Slice(c.sending), mpi.Ptr(count), root); err != nil {
		return nil, err
	}
	got := room(reuse, *count, data)
	if total > intLimit {
		return got, moveWide(c, data, each(c.sending, c.offsets), got, only(root, len(got)))
	}
	return got, comm.Scatterv(mpi.Slice(data), c.sending, c.offsets, mpi.Slice(got), root)
}

// Alltoall deals out every rank's data as [Scatter] does, and returns what each rank dealt
// to this one. To answer each element, pass the answers with the result's Counts.
func Alltoall[T any](comm mpi.Comm, data []T, counts []int, reuse *Parts[T]) (_ *Parts[T], err error) {
	defer in("Alltoall", &err)
	c, err := begin[T](comm)
	if err != nil {
		return nil, err
	}
	defer c.end()
	c.divide(counts, len(data))
	greatest, err := c.announce(counts, c.size, mpi.Comm.Alltoall)
	if err != nil {
		return nil, err
	}
	got := reuse.expecting(c.counts, data)
	if greatest*c.size > intLimit {
		return got, moveWide(c, data, each(c.sending, c.offsets), got.Data, each(got.Counts, got.offsets))
	}
	return got, comm.Alltoallv(mpi.Slice(data), c.sending, c.offsets, mpi.Slice(got.Data), got.Counts, got.offsets)
}
