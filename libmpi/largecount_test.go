package libmpi_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/mpitest"
)

// Counts are large from loweredLimit on. The lengths below leave a remainder, or none.
const loweredLimit = 5

func TestLargeCounts(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		defer libmpi.SetIntLimit(loweredLimit)()
		before := libmpi.TakeCensus()
		for _, n := range []int{loweredLimit, 2 * loweredLimit, 3*loweredLimit + 2} {
			l := largeJob{t, world, world.Rank(), 1 - world.Rank(), n}
			l.messages()
			l.collectives()
			l.reductions()
			l.datatypes()
			l.withoutFallback()
		}
		if after := libmpi.TakeCensus(); after != before {
			t.Errorf("held %+v before, and %+v after", before, after)
		}
	})
}

type largeJob struct {
	*testing.T
	world         mpi.Comm
	rank, peer, n int
}

// counting returns n numbers from first on, a step apart.
func counting(first, step, n int) []int {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = first + k*step
	}
	return numbers
}

func (l largeJob) of(rank int) []int { return counting(100*rank, 1, l.n) }

func (l largeJob) gives(err error, got, want []int) {
	l.Helper()
	if err != nil || !slices.Equal(got, want) {
		l.Fatalf("with %d elements: got %v and %v, want %v", l.n, got, err, want)
	}
}

func finish(request mpi.Request, err error) error {
	return errors.Join(err, mpi.Waitall([]mpi.Request{request}, nil))
}

func (l largeJob) messages() {
	in := make([]int, l.n+1)
	status, err := l.world.Sendrecv(mpi.Slice(l.of(l.rank)), l.peer, 0, mpi.Slice(in), l.peer, 0)
	l.gives(err, in, append(l.of(l.peer), 0))
	count, err := status.GetCount(mpi.Int64T)
	l.gives(err, []int{count}, []int{l.n})

	// The datatype that stands in for the count must last as long as the request.
	send, err := l.world.SendInit(mpi.Slice(l.of(l.rank)), l.peer, 0)
	for range 2 {
		clear(in)
		err = errors.Join(err, send.Start(), finish(l.world.Irecv(mpi.Slice(in), l.peer, 0)))
		l.gives(finish(send, err), in[:l.n], l.of(l.peer))
	}
	l.gives(send.Free(), nil, nil)
}

func (l largeJob) collectives() {
	both := slices.Concat(l.of(0), l.of(1))
	data, all := l.of(l.rank), make([]int, 2*l.n)
	l.gives(l.world.Allgather(mpi.Slice(data), mpi.Slice(all)), all, both)
	l.gives(finish(l.world.Ibcast(mpi.Slice(data), 1)), data, l.of(1))
	l.gives(l.world.Scatter(mpi.Slice(both), mpi.Slice(data), 0), data, l.of(l.rank))
	l.gives(finish(l.world.Ialltoall(mpi.Slice(both), mpi.Slice(all))), all, slices.Repeat(l.of(l.rank), 2))
	if request, err := l.world.AllgatherInit(mpi.Slice(data), mpi.Slice(all), mpi.InfoNull); !errors.Is(err, errors.ErrUnsupported) {
		l.gives(errors.Join(err, finish(request, request.Start()), request.Free()), all, both)
	}
}

func (l largeJob) reductions() {
	add, err := mpi.OpCreate(func(in, inout []int) {
		for k := range in {
			inout[k] += in[k]
		}
	}, true)
	l.gives(err, nil, nil)
	sums := counting(100, 2, l.n)
	for _, op := range []mpi.Op{mpi.Sum, add} {
		data, got := l.of(l.rank), make([]int, l.n)
		l.gives(l.world.Scan(mpi.Slice(data), mpi.Slice(got), op), got, [][]int{data, sums}[l.rank])
		clear(got)
		l.gives(l.world.Reduce(mpi.Slice(data), []mpi.Buffer{mpi.Slice(got), {}}[l.rank], op, 0), got, [][]int{sums, got}[l.rank])
		l.gives(l.world.Allreduce(mpi.InPlace, mpi.Slice(data), op), data, sums)
		l.gives(mpi.ReduceLocal(mpi.Slice(l.of(0)), mpi.Slice(data), op), data, counting(100, 3, l.n))
	}
	l.gives(add.Free(), nil, nil)

	// Few elements can be many numbers.
	rows := [][4]int{{1, 2, 3, 4}, {5, 6, 7, 8}}
	l.gives(l.world.Allreduce(mpi.InPlace, mpi.Slice(rows), mpi.Sum), rows[1][:], []int{10, 12, 14, 16})
}

func (l largeJob) datatypes() {
	spaced, err := mpi.Int64T.CreateResized(-8, 16)
	l.gives(errors.Join(err, spaced.Commit()), nil, nil)
	long, err := spaced.Contiguous(l.n)
	l.gives(errors.Join(err, long.Commit()), nil, nil)
	lb, extent, err := long.GetExtent()
	l.gives(err, []int{lb, extent}, []int{-8, 16 * l.n})
	for _, buffer := range []mpi.Buffer{mpi.SliceAs(counting(0, 1, 2*l.n), 1, long), mpi.SliceAs(counting(0, 1, 2*l.n), l.n, spaced)} {
		in := make([]int, l.n)
		_, err = l.world.Sendrecv(buffer, l.peer, 0, mpi.Slice(in), l.peer, 0)
		l.gives(err, in, counting(0, 2, l.n))
	}
	l.gives(errors.Join(long.Free(), spaced.Free()), nil, nil)
}

// withoutFallback checks calls that are exact only in their large form, and must fail without one.
func (l largeJob) withoutFallback() {
	exactOrRefused := func(err error, got, want []int) {
		l.Helper()
		if libmpi.Has("MPI_Send_c") || l.n <= loweredLimit {
			l.gives(err, got, want)
		} else if !errors.Is(err, mpi.ErrCount) {
			l.Fatalf("with %d elements: got %v, want %v", l.n, err, mpi.ErrCount)
		}
	}
	data, all := l.of(l.rank), make([]int, 2*l.n)
	exactOrRefused(l.world.Allgatherv(mpi.Slice(data), mpi.Slice(all), []int{l.n, l.n}, nil), all, slices.Concat(l.of(0), l.of(1)))
	clear(all)
	exactOrRefused(l.world.Allgatherv(mpi.Slice(data[:1]), mpi.Slice(all), []int{1, 1}, []int{0, l.n}), all[l.n:l.n+1], []int{100})
	exactOrRefused(l.world.ReduceScatter(mpi.Slice(data), mpi.Slice(all), []int{l.n - 1, 1}, mpi.Max), all[:1], []int{100 + l.rank*(l.n-1)})
	exactOrRefused(finish(l.world.Iallreduce(mpi.InPlace, mpi.Slice(data), mpi.Max)), data, l.of(1))

	vector, err := mpi.Int64T.Vector(l.n, 1, 2)
	var arguments []int
	if err == nil {
		integers, _, large, _, contentsErr := vector.GetContents()
		arguments, err = slices.Concat(integers, large), errors.Join(contentsErr, vector.Free())
	}
	exactOrRefused(err, arguments, []int{l.n, 1, 2})
}
