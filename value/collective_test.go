package value_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/value"
)

var collectives = []subtest{
	{"results", testResults}, {"copies", testCopies}, {"private", testPrivate}, {"misuse", testMisuse},
	{"unsendable", testUnsendable}, {"ended context", testEndedContext}, {"late rank", testLateRank}, {"panic", testPanickingOp},
	{"different calls", testDifferentCalls}, {"ragged slices", testRaggedSlices}, {"giving up", testGivingUp},
}

// Five ranks make trees with inner ranks and a lone leaf.
func TestCollectives(t *testing.T) {
	mpitest.Run(t, 5, func(t *testing.T, world mpi.Comm) {
		runAll(t, world, append(collectives, subtest{"one and four ranks", func(t *testing.T, comm mpi.Comm) {
			part, err := comm.Split(min(comm.Rank(), 1), 0)
			ok(t, err)
			testResults(t, part)
			testCopies(t, part)
			testUnsendable(t, part)
			testEndedContext(t, part)
			ok(t, part.Free())
		}}))
	})
}

func join(a, b string) string { return a + b }

func each[T any](comm mpi.Comm, of func(rank int) T) (all []T) {
	for rank := range comm.Size() {
		all = append(all, of(rank))
	}
	return all
}

// at is v on one rank, and zero on the others.
func at[T any](comm mpi.Comm, rank int, v T) (zero T) {
	if comm.Rank() == rank {
		return v
	}
	return zero
}

func word(rank int) string { return strings.Repeat(fmt.Sprint(rank), 1+rank*3000) }

func testResults(t *testing.T, comm mpi.Comm) {
	me, words := comm.Rank(), each(comm, word)
	for root := range comm.Size() {
		gives(t, word(root))(value.Bcast(background, comm, word(me), root))
		gives(t, at(comm, root, words))(value.Gather(background, comm, word(me), root))
		gives(t, word(me))(value.Scatter(background, comm, at(comm, root, words), root))
		gives(t, at(comm, root, strings.Join(words, "")))(value.Reduce(background, comm, word(me), join, root))
	}
	gives(t, ramp(large))(value.Bcast(background, comm, at(comm, 0, ramp(large)), 0))
	gives(t, words)(value.Allgather(background, comm, word(me)))
	gives(t, strings.Join(words, ""))(value.Allreduce(background, comm, word(me), join))
	gives(t, each(comm, func(from int) []int32 { return ramp(from*10_000 + me) }))(
		value.Alltoall(background, comm, each(comm, func(to int) []int32 { return ramp(me*10_000 + to) })))
}

func testCopies(t *testing.T, comm mpi.Comm) {
	own := []int{1}
	gives(t, []int{comm.Size()})(value.Allreduce(background, comm, own, func(a, b []int) []int {
		a[0], b[0] = a[0]+b[0], 0
		return a
	}))
	all, err := value.Allgather(background, comm, own)
	ok(t, err)
	all[comm.Rank()][0] = 9
	gives(t, []int{1})(own, nil)
}

func testPrivate(t *testing.T, comm mpi.Comm) {
	var got int
	request, err := comm.Irecv(mpi.Ptr(&got), mpi.AnySource, mpi.AnyTag)
	ok(t, err)
	inStep(t, comm)
	ok(t, comm.Send(mpi.Ptr(new(77)), comm.Rank(), 0))
	_, err = request.Wait()
	gives(t, 77)(got, err)
}

// inStep checks that no message of an earlier collective is taken for one of the next.
func inStep(t *testing.T, comm mpi.Comm) {
	t.Helper()
	me := comm.Rank()
	gives(t, each(comm, func(from int) [2]int { return [2]int{from, me} }))(
		value.Alltoall(background, comm, each(comm, func(to int) [2]int { return [2]int{me, to} })))
}

// blames checks that err is the cause on one rank, and names that rank on the others.
func blames(t *testing.T, comm mpi.Comm, err error, culprit int, cause error) {
	t.Helper()
	other, found := errors.AsType[*value.RankError](err)
	if is(t, err, cause); found == (comm.Rank() == culprit) || found && other.Rank != culprit {
		t.Errorf("got %v, want rank %d to be blamed", err, culprit)
	}
}

func testMisuse(t *testing.T, comm mpi.Comm) {
	_, err := value.Bcast(background, comm, 0, comm.Size())
	is(t, err, mpi.ErrRoot)
	_, err = value.Gather(background, mpi.Comm{}, 0, 0)
	is(t, err, mpi.ErrComm)
	_, err = value.Scatter(background, comm, []int{1}, 1)
	blames(t, comm, err, 1, mpi.ErrCount)
	_, err = value.Alltoall(background, comm, make([]int, comm.Size()+at(comm, 1, 1)))
	blames(t, comm, err, 1, mpi.ErrCount)

	// A rank that expects another type still passes the message on.
	if inner := comm.Size() / 2; comm.Rank() == inner {
		_, err = value.Bcast(background, comm, 0, 0)
		is(t, err, value.ErrType)
	} else {
		gives(t, "text")(value.Bcast(background, comm, "text", 0))
	}
	inStep(t, comm)
}

// everyCollective calls each collective in which all ranks need something of one, and
// has each error checked.
func everyCollective(ctx context.Context, comm mpi.Comm, v any, rank int, check func(error)) {
	all := each(comm, func(int) any { return v })
	_, err := value.Bcast(ctx, comm, v, rank)
	check(err)
	_, err = value.Scatter(ctx, comm, all, rank)
	check(err)
	_, err = value.Allgather(ctx, comm, v)
	check(err)
	_, err = value.Alltoall(ctx, comm, all)
	check(err)
	_, err = value.Allreduce(ctx, comm, v, func(a, _ any) any { return a })
	check(err)
}

func testUnsendable(t *testing.T, comm mpi.Comm) {
	for culprit := range comm.Size() {
		var v any = ramp(large / 8)
		if comm.Rank() == culprit {
			v = func() {}
		}
		everyCollective(background, comm, v, culprit, func(err error) { blames(t, comm, err, culprit, value.ErrUnsendable) })
		if _, err := value.Gather(background, comm, v, 0); comm.Rank() == 0 || comm.Rank() == culprit {
			blames(t, comm, err, culprit, value.ErrUnsendable)
		} else {
			ok(t, err)
		}
		inStep(t, comm)
	}
}

// The first of these is the communicator's first collective, whose duplicate is not yet made.
func testEndedContext(t *testing.T, comm mpi.Comm) {
	for culprit := range comm.Size() {
		ctx := background
		if comm.Rank() == culprit {
			ctx = ended()
		}
		everyCollective(ctx, comm, ramp(large/8), culprit, func(err error) { blames(t, comm, err, culprit, context.Canceled) })
		inStep(t, comm)
	}
}

// The others give up before the root comes. It must not hang on its large message.
func testLateRank(t *testing.T, comm mpi.Comm) {
	signal, err := comm.Dup()
	ok(t, err)
	for range 2 {
		if comm.Rank() == 0 {
			barrier(t, signal)
			gives(t, ramp(large))(value.Bcast(background, comm, ramp(large), 0))
		} else {
			_, err := value.Bcast(soon(t), comm, []int32(nil), 0)
			is(t, err, context.DeadlineExceeded)
			barrier(t, signal)
		}
		inStep(t, comm)
	}
	ok(t, signal.Free())
}

func testPanickingOp(t *testing.T, comm mpi.Comm) {
	func() {
		defer func() { gives(t, at[any](comm, 0, "boom"))(recover(), nil) }()
		_, err := value.Allreduce(background, comm, 1, func(a, b int) int {
			if comm.Rank() == 0 {
				panic("boom")
			}
			return a + b
		})
		if err == nil || !strings.Contains(err.Error(), "rank 0 failed: the operation panicked: boom") {
			t.Errorf("got %v", err)
		}
	}()
	inStep(t, comm)
}

// A rank that has given up and goes on to Finalize leaves no other hanging, and does not
// itself hang on a collective that the others never call.
func TestFinalizeAfterGivingUp(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		lonely, err := world.Dup()
		ok(t, err)
		_, err = value.Bcast(background, lonely, 0, 0)
		ok(t, err)
		if world.Rank() == 0 {
			time.Sleep(300 * time.Millisecond)
			gives(t, ramp(large))(value.Bcast(background, world, ramp(large), 0))
			gives(t, ramp(large))(recv[[]int32](world, 1, 0))
			return
		}
		numbers := ramp(large)
		ctx, cancel := context.WithTimeout(background, 100*time.Millisecond)
		defer cancel()
		is(t, value.Send(ctx, world, numbers, 0, 0), value.ErrInFlight)
		_, err = value.Bcast(ctx, world, numbers, 0)
		is(t, err, context.DeadlineExceeded)
		_, err = value.Bcast(ctx, lonely, 0, 0)
		is(t, err, context.DeadlineExceeded)
	})
}

// One rank makes another call than the rest, for each pair of calls.
func testDifferentCalls(t *testing.T, comm mpi.Comm) {
	failure := func(_ any, err error) error { return err }
	v, first := ramp(1000), func(a, _ []int32) []int32 { return a }
	all := each(comm, func(int) []int32 { return v })
	calls := []func(context.Context) error{
		func(ctx context.Context) error { return failure(value.Bcast(ctx, comm, v, 0)) },
		func(ctx context.Context) error { return failure(value.Bcast(ctx, comm, v, 1)) },
		func(ctx context.Context) error { return failure(value.Gather(ctx, comm, v, 0)) },
		func(ctx context.Context) error { return failure(value.Scatter(ctx, comm, all, 0)) },
		func(ctx context.Context) error { return failure(value.Allgather(ctx, comm, v)) },
		func(ctx context.Context) error { return failure(value.Alltoall(ctx, comm, all)) },
		func(ctx context.Context) error { return failure(value.Reduce(ctx, comm, v, first, 1)) },
		func(ctx context.Context) error { return failure(value.Allreduce(ctx, comm, v, first)) },
	}
	for a, rest := range calls {
		for b, odd := range calls {
			switch {
			case a == b:
			case comm.Rank() != (a+b)%comm.Size():
				is(t, rest(background), mpi.ErrNotSame)
			case a == 0:
				is(t, odd(ended()), context.Canceled)
			default:
				is(t, odd(background), mpi.ErrNotSame)
			}
		}
	}
	inStep(t, comm)
}

// Nil, short and long slices meet in one call, with and without a context that can end.
func testRaggedSlices(t *testing.T, comm mpi.Comm) {
	of := func(k int) []byte {
		if k %= 4; k > 0 {
			return bytes.Repeat([]byte{byte(k)}, []int{1: 5003, 2: 9, 3: 70_001}[k])
		}
		return nil
	}
	me := comm.Rank()
	for round, ctx := range []context.Context{background, t.Context()} {
		all := each(comm, func(rank int) []byte { return of(rank + round) })
		got, err := value.Allgather(ctx, comm, all[me])
		for k := range got {
			_ = append(got[k], make([]byte, 16)...) // must not reach the next
		}
		gives(t, all)(got, err)
		gives(t, each(comm, func(int) []byte { return of(1) }))(value.Allgather(ctx, comm, of(1)))
		gives(t, at(comm, 1, all))(value.Gather(ctx, comm, all[me], 1))
		own, err := value.Scatter(ctx, comm, all, 1)
		gives(t, of(me+round))(own, err)
		clear(own)
		gives(t, each(comm, func(from int) []byte { return of(me + round) }))(value.Alltoall(ctx, comm, all))
	}
}

// Ranks give up at all stages, and spoil what they passed. The others get it whole, or an error.
func testGivingUp(t *testing.T, comm mpi.Comm) {
	random, want := rand.New(rand.NewSource(int64(comm.Rank()))), ramp(large/8)
	check := func(err error, got ...[]int32) {
		if err != nil {
			is(t, err, context.DeadlineExceeded)
		} else if slices.ContainsFunc(got, func(got []int32) bool { return !slices.Equal(got, want) }) {
			t.Error("a spoilt value arrived")
		}
	}
	for round := range 40 {
		mine := slices.Clone(want)
		ctx, cancel := context.WithTimeout(background, time.Duration(random.Intn(1<<(round/4)))*20*time.Microsecond)
		switch round % 4 {
		case 0:
			got, err := value.Bcast(ctx, comm, mine, 1)
			check(err, got)
		case 1:
			got, err := value.Allgather(ctx, comm, mine)
			check(err, got...)
		case 2:
			got, err := value.Alltoall(ctx, comm, each(comm, func(int) []int32 { return mine }))
			check(err, got...)
		case 3:
			got, err := value.Allreduce(ctx, comm, mine, func(_, b []int32) []int32 { return b })
			check(err, got)
		}
		clear(mine)
		cancel()
	}
	inStep(t, comm)
}

func TestErrorFields(t *testing.T) {
	type report struct{ Nil, Sentinel, Wrapped, Own error }
	value.Register[*strconv.NumError]()
	own := &strconv.NumError{Func: "f", Err: io.ErrUnexpectedEOF}
	message, err := value.Marshal(report{nil, io.EOF, fmt.Errorf("a: %w, %w", io.ErrClosedPipe, mpi.ErrRank), own})
	ok(t, err)
	got, err := value.Unmarshal[report](message)
	is(t, got.Wrapped, io.ErrClosedPipe, mpi.ErrRank)
	if got.Wrapped = nil; got.Sentinel != io.EOF { //nolint:errorlint // callers of Read compare so
		t.Errorf("io.EOF became a %T", got.Sentinel)
	}
	gives(t, report{Sentinel: io.EOF, Own: own})(got, err)
}
