package value_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/value"
)

type job struct {
	Name   string
	Params map[string]float64
}

var background = context.Background()

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Errorf("got %v, want %v", err, target)
		}
	}
}

// gives returns a check of a function's two results.
func gives[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if ok(t, err); !reflect.DeepEqual(got, want) {
			t.Errorf("got %.40v, want %.40v", got, want)
		}
	}
}

func recv[T any](comm mpi.Comm, source, tag int) (T, error) {
	v, _, err := value.Recv[T](background, comm, source, tag)
	return v, err
}

func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(background, 20*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(background)
	cancel()
	return ctx
}

// barrier does not spin, nor hold the turn under MainSerialized.
func barrier(t *testing.T, comm mpi.Comm) {
	t.Helper()
	request, err := comm.Ibarrier()
	ok(t, err)
	_, err = request.WaitContext(background)
	ok(t, err)
}

func ramp(n int) []int32 {
	numbers := make([]int32, n)
	for k := range numbers {
		numbers[k] = int32(k)
	}
	return numbers
}

// large is more int32s than Open MPI and MPICH send before the receiver asks.
const large = 1 << 18

type subtest struct {
	name string
	run  func(*testing.T, mpi.Comm)
}

// runAll gives each subtest a communicator of its own, and checks that nothing is left behind.
func runAll(t *testing.T, world mpi.Comm, subtests []subtest) {
	_, err := value.Bcast(background, world, 0, 0) // makes what is kept for good
	ok(t, err)
	before := libmpi.TakeCensus()
	for _, s := range subtests {
		t.Run(s.name, func(t *testing.T) {
			comm, err := world.Dup()
			ok(t, err)
			s.run(t, comm)
			barrier(t, world)
			ok(t, comm.Free())
		})
	}
	// The poller ends what was given up.
	for deadline := time.Now().Add(10 * time.Second); libmpi.TakeCensus() != before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("held %+v before and %+v after", before, libmpi.TakeCensus())
		}
	}
}

var pointToPoint = []subtest{
	{"values", testValues}, {"errors", testErrors}, {"ProcNull", testProcNull}, {"concurrent", testConcurrentReceivers},
	{"cancelled Recv", testCancelledRecv}, {"cancelled Send", testCancelledSend},
}

func TestTwoRanks(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		runAll(t, world, slices.Concat(pointToPoint, []subtest{{"intercommunicator", testIntercommunicator}}))
	})
}

func TestSerializedOnOneProcessor(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"GOMAXPROCS=1"}}, func() {
			mpi.MainSerialized(func(world mpi.Comm) error {
				runAll(t, world, slices.Concat(pointToPoint, collectives))
				return nil
			})
		})
		if result.ExitCode != 0 {
			t.Fatal(result.Output)
		}
	})
}

// swap has two ranks send each other v at once.
func swap[T any](ctx context.Context, t *testing.T, comm mpi.Comm, v T) {
	t.Helper()
	peer, sent := 1-comm.Rank(), make(chan error)
	go func() { sent <- value.Send(ctx, comm, v, peer, 7) }()
	got, status, err := value.Recv[T](ctx, comm, mpi.AnySource, mpi.AnyTag)
	gives(t, v)(got, err)
	if ok(t, <-sent); status.Source != peer || status.Tag != 7 {
		t.Errorf("got source %d and tag %d", status.Source, status.Tag)
	}
}

func testValues(t *testing.T, comm mpi.Comm) {
	for _, ctx := range []context.Context{background, t.Context()} {
		swap(ctx, t, comm, 42)
		swap(ctx, t, comm, struct{}{})
		swap(ctx, t, comm, job{"anneal", map[string]float64{"beta": 0.5}})
		swap(ctx, t, comm, records(1000))
		swap(ctx, t, comm, []int32(nil))
		for _, n := range []int{0, 1, 60, 70, 1000, 1100, large} {
			swap(ctx, t, comm, ramp(n))
		}
	}
}

func testErrors(t *testing.T, comm mpi.Comm) {
	is(t, value.Send(background, comm, 1, 2, 0), mpi.ErrRank)
	is(t, value.Send(background, comm, ramp(large), 0, -5), mpi.ErrTag)
	_, err := recv[int](mpi.Comm{}, 0, 0)
	is(t, err, mpi.ErrComm)
	if comm.Rank() == 0 {
		is(t, value.Send(background, comm, struct{ C chan int }{}, 1, 0), value.ErrUnsendable)
		ok(t, value.Send(background, comm, 1.5, 1, 1))
		ok(t, value.Send(background, comm, ramp(large), 1, 2))
		ok(t, comm.Send(mpi.Slice(ramp(10)), 1, 3))
		ok(t, comm.Send(mpi.Buffer{}, 1, 4))
		ok(t, value.Send(background, comm, "still in step", 1, 5))
		return
	}
	_, err = recv[func()](comm, 0, mpi.AnyTag)
	is(t, err, value.ErrUnsendable)
	for tag := 1; tag <= 4; tag++ {
		got, status, err := value.Recv[[]float32](background, comm, 0, mpi.AnyTag)
		if is(t, err, value.ErrType); got != nil || status.Tag != tag {
			t.Errorf("got %d numbers with tag %d, want none with tag %d", len(got), status.Tag, tag)
		}
	}
	gives(t, "still in step")(recv[string](comm, 0, mpi.AnyTag))
}

func testProcNull(t *testing.T, comm mpi.Comm) {
	ok(t, value.Send(background, comm, "lost", mpi.ProcNull, 0))
	ok(t, value.Send(background, comm, ramp(large), mpi.ProcNull, 0))
	got, status, err := value.Recv[string](background, comm, mpi.ProcNull, 0)
	if gives(t, "")(got, err); status.Source != mpi.ProcNull {
		t.Errorf("got source %d", status.Source)
	}
}

// Messages of every size class, from many senders with one tag, each reach one receiver whole.
func testConcurrentReceivers(t *testing.T, comm mpi.Comm) {
	const n = 60
	size := func(k int) int { return k + []int{0, 2000, large / 4}[k%3] }
	var (
		all       sync.WaitGroup
		got, want = make([]int, n), make([]int, n)
	)
	for k := range n {
		want[k] = size(k)
		all.Go(func() { is(t, value.Send(background, comm, ramp(size(k)), 1-comm.Rank(), 0), nil) })
		all.Go(func() {
			numbers, err := recv[[]int32](comm, mpi.AnySource, 0)
			if got[k] = len(numbers); err != nil || !slices.Equal(numbers, ramp(len(numbers))) {
				t.Errorf("got %d wrong numbers and %v", len(numbers), err)
			}
		})
	}
	all.Wait()
	slices.Sort(got)
	slices.Sort(want)
	gives(t, want)(got, nil)
}

// Deadlines that fall while messages arrive lose none of them.
func testCancelledRecv(t *testing.T, comm mpi.Comm) {
	const n = 200
	_, _, err := value.Recv[int](soon(t), comm, mpi.AnySource, 1)
	is(t, err, context.DeadlineExceeded)
	barrier(t, comm)
	for k, tries := 0, 0; k < n; tries++ {
		if comm.Rank() == 0 {
			time.Sleep(time.Duration(k%4) * 100 * time.Microsecond)
			ok(t, value.Send(background, comm, k, 1, 1))
			k++
			continue
		}
		ctx, cancel := context.WithTimeout(background, time.Duration(tries%20)*20*time.Microsecond)
		if got, _, err := value.Recv[int](ctx, comm, 0, 1); !errors.Is(err, context.DeadlineExceeded) {
			gives(t, k)(got, err)
			k++
		}
		cancel()
	}
}

func testCancelledSend(t *testing.T, comm mpi.Comm) {
	if comm.Rank() == 1 {
		barrier(t, comm)
		gives(t, ramp(large))(recv[[]int32](comm, 0, 0))
		return
	}
	if err := value.Send(ended(), comm, "never sent", 1, 0); !errors.Is(err, context.Canceled) || errors.Is(err, value.ErrInFlight) {
		t.Errorf("got %v", err)
	}
	numbers := ramp(large)
	ctx, cancel := context.WithTimeout(background, 200*time.Millisecond)
	defer cancel()
	is(t, value.Send(ctx, comm, numbers, 1, 0), context.DeadlineExceeded, value.ErrInFlight)
	clear(numbers)
	_, err := value.Marshal(numbers) // would overwrite a buffer that was recycled too soon
	ok(t, err)
	barrier(t, comm)
}

func testIntercommunicator(t *testing.T, comm mpi.Comm) {
	inter, err := mpi.CommSelf.IntercommCreate(0, comm, 1-comm.Rank(), 0)
	ok(t, err)
	ok(t, value.Send(background, inter, comm.Rank(), 0, 0))
	gives(t, 1-comm.Rank())(recv[int](inter, 0, 0))
	_, err = value.Bcast(background, inter, 0, 0)
	is(t, err, mpi.ErrComm)
	ok(t, inter.Free())
}

func TestMoreThanTwoGiB(t *testing.T) {
	if os.Getenv("MPIGEN_TEST_HUGE") == "" {
		t.Skip("set MPIGEN_TEST_HUGE=1 to run this; it needs 5 GB of memory")
	}
	const size = 1<<31 + 100
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		if world.Rank() == 0 {
			bytes := make([]byte, size)
			bytes[0], bytes[1<<30], bytes[size-1] = 1, 2, 3
			ok(t, value.Send(background, world, bytes, 1, 0))
			return
		}
		bytes, err := recv[[]byte](world, 0, 0)
		ok(t, err)
		gives(t, []int{size, 1, 2, 3})([]int{len(bytes), int(bytes[0]), int(bytes[1<<30]), int(bytes[size-1])}, nil)
	})
}
