package value

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
)

// Bcast returns the root's v on every rank. The other ranks' v is ignored.
func Bcast[T any](ctx context.Context, comm mpi.Comm, v T, root int) (T, error) {
	return collective(ctx, "Bcast", comm, root, func(x *exchange) T { return broadcast(x, v, root) })
}

// Gather returns every rank's v, in rank order, at the root, and nil elsewhere.
func Gather[T any](ctx context.Context, comm mpi.Comm, v T, root int) ([]T, error) {
	return collective(ctx, "Gather", comm, root, func(x *exchange) []T { return gather(x, v, root) })
}

// Allgather returns every rank's v, in rank order, on every rank.
func Allgather[T any](ctx context.Context, comm mpi.Comm, v T) ([]T, error) {
	return collective(ctx, "Allgather", comm, 0, func(x *exchange) []T {
		if x.size > fewRanks {
			return broadcast(x, gather(x, v, 0), 0)
		}
		return collect(x, handOut[T](x, slices.Repeat([]*message{encode(x, v)}, x.size)))
	})
}

// Up to fewRanks, each pair exchanges a message, which is one step where a way through one rank is two.
const fewRanks = 4

// Scatter returns the root's values[k] on rank k. The other ranks' values are ignored.
func Scatter[T any](ctx context.Context, comm mpi.Comm, values []T, root int) (T, error) {
	return collective(ctx, "Scatter", comm, root, func(x *exchange) T {
		if x.rank != root {
			return receiveValue[T](x, root)
		}
		return deal(x, values)
	})
}

// Alltoall sends values[k] to rank k, and returns what each rank sent to this one.
func Alltoall[T any](ctx context.Context, comm mpi.Comm, values []T) ([]T, error) {
	return collective(ctx, "Alltoall", comm, 0, func(x *exchange) []T { return collect(x, deal(x, values)) })
}

// Reduce combines every rank's v with op, in rank order. It returns the result at the
// root, and the zero value elsewhere. The op must be associative but need not commute.
// Its arguments are copies, which it may change and return. If it panics, the ranks
// that needed its result get an error before the panic goes on.
func Reduce[T any](ctx context.Context, comm mpi.Comm, v T, op func(a, b T) T, root int) (T, error) {
	return reduce(ctx, "Reduce", comm, v, op, root, func(x *exchange, total T) (result T) {
		switch {
		case x.rank == root && root == 0:
			return total
		case x.rank == root:
			return receiveValue[T](x, 0)
		case x.rank == 0:
			x.send(encode(x, total), root)
		}
		return result
	})
}

// Allreduce is [Reduce] with the same result on every rank.
func Allreduce[T any](ctx context.Context, comm mpi.Comm, v T, op func(a, b T) T) (T, error) {
	return reduce(ctx, "Allreduce", comm, v, op, 0, func(x *exchange, total T) T { return broadcast(x, total, 0) })
}

// broadcast passes the root's bytes down a binomial tree.
func broadcast[T any](x *exchange, v T, root int) T {
	var m *message
	position, span := (x.rank-root+x.size)%x.size, 1
	for span < x.size && position&span == 0 {
		span *= 2
	}
	if x.rank == root {
		m = encode(x, v)
	} else {
		m = x.receive(codec.For[T](), (x.rank-span+x.size)%x.size)
	}
	for span /= 2; span > 0; span /= 2 {
		if position+span < x.size {
			x.send(m, (x.rank+span)%x.size)
		}
	}
	if x.flush(); x.rank != root {
		return decode[T](x, m)
	}
	return v
}

func gather[T any](x *exchange, v T, root int) []T {
	if x.rank == root {
		return collect(x, copyOf[T](x, encode(x, v)))
	}
	x.send(encode(x, v), root)
	return nil
}

// collect receives a value from each other rank.
func collect[T any](x *exchange, own T) []T {
	values := make([]T, x.size)
	values[x.rank] = own
	for step := 1; step < x.size; step++ {
		source := (x.rank - step + x.size) % x.size
		values[source] = receiveValue[T](x, source)
	}
	return values
}

// deal sends each other rank its value, and returns a copy of this rank's. If one
// cannot be sent, none is.
func deal[T any](x *exchange, values []T) T {
	if len(values) != x.size {
		x.fail(fmt.Errorf("there are %d values for %d ranks (%w)", len(values), x.size, mpi.ErrCount))
		values = make([]T, x.size)
	}
	encoded := make([]*message, x.size)
	for k, v := range values {
		encoded[k] = encode(x, v)
	}
	return handOut[T](x, encoded)
}

// handOut sends each other rank its message, and returns the value in this rank's.
func handOut[T any](x *exchange, encoded []*message) T {
	own := copyOf[T](x, encoded[x.rank])
	for step := 1; step < x.size; step++ {
		dest := (x.rank + step) % x.size
		x.send(encoded[dest], dest)
	}
	return own
}

// reduce combines values up a binomial tree, which keeps them in rank order, and
// then calls share, in which rank 0 has the total.
func reduce[T any](ctx context.Context, name string, comm mpi.Comm, v T, op func(a, b T) T, root int,
	share func(x *exchange, total T) T,
) (T, error) {
	var panicked any
	result, err := collective(ctx, name, comm, root, func(x *exchange) T {
		combine := func(a, b T) T {
			defer func() {
				if panicked = recover(); panicked != nil {
					x.fail(fmt.Errorf("the operation panicked: %v", panicked))
				}
			}()
			return op(a, b)
		}
		total := v
		if x.rank%2 == 0 {
			total = copyOf[T](x, encode(x, v))
		}
		for span := 1; span < x.size; span *= 2 {
			if x.rank&span != 0 {
				x.send(encode(x, total), x.rank-span)
				break
			}
			if x.rank+span < x.size {
				if next := receiveValue[T](x, x.rank+span); x.err == nil {
					total = combine(total, next)
				}
			}
		}
		return share(x, total)
	})
	if panicked != nil {
		panic(panicked)
	}
	return result, err
}
