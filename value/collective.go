package value

import (
	"context"
	"fmt"
	"math"

	"github.com/mpigen/mpigen/generated/mpi"
)

// Bcast returns the root's v on every rank. The other ranks' v is ignored.
func Bcast[T any](ctx context.Context, comm mpi.Comm, v T, root int) (T, error) {
	return collective(ctx, comm, call{bcast, root}, func(x *exchange) T { return share(x, v, root, everyone) })
}

// Gather returns every rank's v, in rank order, at the root, and nil elsewhere.
func Gather[T any](ctx context.Context, comm mpi.Comm, v T, root int) ([]T, error) {
	return collective(ctx, comm, call{gather, root}, func(x *exchange) []T {
		x.post(write(x, v, root, maxText))
		if x.complete(); x.rank != root {
			return nil
		}
		return openAll[T](x)
	})
}

// Allgather returns every rank's v, in rank order, on every rank.
func Allgather[T any](ctx context.Context, comm mpi.Comm, v T) ([]T, error) {
	return collective(ctx, comm, call{kind: allgather}, func(x *exchange) []T {
		x.post(write(x, v, everyone, maxText))
		x.complete()
		return openAll[T](x)
	})
}

// Scatter returns the root's values[k] on rank k. The other ranks' values are ignored.
func Scatter[T any](ctx context.Context, comm mpi.Comm, values []T, root int) (T, error) {
	return collective(ctx, comm, call{scatter, root}, func(x *exchange) T {
		if x.rank == root {
			deal(x, values)
		}
		x.complete()
		return openFrom[T](x, root)
	})
}

// Alltoall sends values[k] to rank k, and returns what each rank sent to this one.
func Alltoall[T any](ctx context.Context, comm mpi.Comm, values []T) ([]T, error) {
	return collective(ctx, comm, call{kind: alltoall}, func(x *exchange) []T {
		deal(x, values)
		x.complete()
		return openAll[T](x)
	})
}

// Reduce combines every rank's v with op, in rank order. It returns the result at the
// root, and the zero value elsewhere. The op must be associative but need not commute.
// Its arguments are copies, which it may change and return. If it panics, the ranks
// that needed its result get an error before the panic goes on.
func Reduce[T any](ctx context.Context, comm mpi.Comm, v T, op func(a, b T) T, root int) (T, error) {
	return reduction(ctx, comm, call{reduce, root}, v, op, root)
}

// Allreduce is [Reduce] with the same result on every rank.
func Allreduce[T any](ctx context.Context, comm mpi.Comm, v T, op func(a, b T) T) (T, error) {
	return reduction(ctx, comm, call{kind: allreduce}, v, op, everyone)
}

// collective runs a rank's part in one exchange.
func collective[R any](ctx context.Context, comm mpi.Comm, what call, part func(*exchange) R) (result R, err error) {
	x, err := begin(ctx, comm, what)
	if err == nil {
		got := part(x)
		if err = x.end(); err == nil {
			return got, nil
		}
	}
	return result, in(what.kind.String(), err)
}

// share takes one rank's v to another, or to everyone.
func share[T any](x *exchange, v T, from, to int) (got T) {
	if x.rank == from {
		x.post(write(x, v, to, maxText))
	}
	if x.complete(); x.rank == from && to == everyone {
		return v
	}
	return openFrom[T](x, from)
}

// reduction combines the values on their way to rank 0. Unless that is where the total is
// wanted, a second exchange takes it on.
func reduction[T any](ctx context.Context, comm mpi.Comm, what call, v T, op func(a, b T) T, to int) (result T, err error) {
	x, err := begin(ctx, comm, what)
	if err != nil {
		return result, in(what.kind.String(), err)
	}
	total, panicked := combine(x, v, op)
	goesOn := to != 0 && x.hasRoot() && !x.disagrees() && !x.broken
	if first := x.end(); goesOn {
		result, err = collective(ctx, comm, what, func(x *exchange) T {
			if x.sequel = true; first != nil {
				x.err = first
			}
			return share(x, total, 0, to)
		})
	} else if err = in(what.kind.String(), first); err == nil && comm.Rank() == 0 {
		result = total
	}
	if panicked != nil {
		panic(panicked)
	}
	return result, err
}

// combine reduces up a binomial tree, which keeps the values in rank order. Its edges are among those of the roll call.
func combine[T any](x *exchange, total T, op func(a, b T) T) (_ T, panicked any) {
	apply := func(a, b T) T {
		defer func() {
			if panicked = recover(); panicked != nil {
				x.fail(fmt.Errorf("the operation panicked: %v", panicked))
			}
		}()
		return op(a, b)
	}
	if x.rank%2 == 0 {
		own := write(x, total, x.rank, maxText)
		total = open[T](x, &own)
	}
	for span := 1; span < x.size; span *= 2 {
		if x.rank&span != 0 {
			x.post(write(x, total, x.rank-span, math.MaxInt))
			break
		}
		if x.advance(span); x.rank+span < x.size {
			if next := openFrom[T](x, x.rank+span); x.err == nil {
				total = apply(total, next)
			}
		}
	}
	x.complete()
	return total, panicked
}
