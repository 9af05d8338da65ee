package messaging_test

import (
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestCollectives(t *testing.T) {
	run(t, 3, barriers, inEachForm(broadcast, gather, gatherVarying, scatter, scatterVarying, allToAll, allToAllVarying, allToAllTyped,
		mixedDatatypes, emptyCollectives, collectiveGuards, argumentsOutliveTheCall), persistentRounds)
}

func TestIntercommunicatorCollectives(t *testing.T) {
	run(t, 3, inEachForm(rootedBetweenGroups, exchangeBetweenGroups, reduceBetweenGroups))
}

// A form runs collectives to their end in one of three ways. It finds a method by
// the name of the blocking one, since all three take the same arguments.
type form struct {
	t    *testing.T
	name string
	mpi.Comm
}

func inEachForm(checks ...func(*testing.T, form)) func(*testing.T, mpi.Comm) {
	return forms(checks).inEachForm
}

type forms []func(*testing.T, form)

func (checks forms) inEachForm(t *testing.T, world mpi.Comm) {
	for _, check := range checks {
		for _, name := range []string{"blocking", "nonblocking", "persistent"} {
			t.Run(nameOf(check)+"/"+name, func(t *testing.T) { check(t, form{t, name, world}) })
		}
	}
}

func (f form) on(comm mpi.Comm) form { return form{f.t, f.name, comm} }

// begin makes the call, and returns the function that sees it through.
func (f form) begin(method string, arguments ...any) (finish func() error) {
	switch f.name {
	case "nonblocking":
		method = "I" + strings.ToLower(method[:1]) + method[1:]
	case "persistent":
		method, arguments = method+"Init", append(arguments, mpi.InfoNull)
	}
	var values []reflect.Value
	for _, argument := range arguments {
		values = append(values, reflect.ValueOf(argument))
	}
	results := reflect.ValueOf(f.Comm).MethodByName(method).Call(values)
	err := errorOf(results[len(results)-1].Interface())
	if errors.Is(err, errors.ErrUnsupported) {
		f.t.Skip(err)
	}
	request, started := results[0].Interface().(mpi.Request)
	return func() error {
		switch {
		case err != nil || !started:
			return err
		case f.name == "persistent":
			return errors.Join(request.Start(), errorOf(request.Wait()), request.Free())
		}
		return errorOf(request.Wait())
	}
}

func (f form) try(method string, arguments ...any) error { return f.begin(method, arguments...)() }

func (f form) do(method string, arguments ...any) {
	f.t.Helper()
	if err := f.try(method, arguments...); err != nil {
		f.t.Fatal(err)
	}
}

// Arguments that a rank has no use for, and displacements that leave no gaps.
var (
	none   mpi.Buffer
	packed []int
)

// at returns a value on one rank, and another elsewhere.
func at[T any](f form, rank int, there, elsewhere T) T {
	if f.Rank() == rank {
		return there
	}
	return elsewhere
}

func barriers(t *testing.T, world mpi.Comm) {
	OK(t, world.Barrier())
	// Rank 0 enters only once the others have seen that they cannot leave.
	holdsBack := func(t *testing.T, enter func() mpi.Request) {
		if world.Rank() == 0 {
			for range world.Size() - 1 {
				Must(world.Recv(none, mpi.AnySource, 0))(t)
			}
			wait(t, enter())
			return
		}
		request := enter()
		done, _ := Must2(request.Test())(t)
		Equal(t, done, false)
		OK(t, world.Send(none, 0, 0))
		wait(t, request)
	}
	holdsBack(t, func() mpi.Request { return Must(world.Ibarrier())(t) })
	t.Run("persistent", func(t *testing.T) {
		request := own(world.BarrierInit(mpi.InfoNull))(t)
		holdsBack(t, func() mpi.Request { OK(t, request.Start()); return request })
	})
}

func broadcast(t *testing.T, f form) {
	data := []particle{sample(f.Rank()), sample(10 + f.Rank())}
	f.do("Bcast", mpi.Slice(data), 2)
	Equal(t, data, []particle{sample(2), sample(12)})
}

func gather(t *testing.T, f form) {
	mine, all := sequence(2*f.Rank(), 2), blanks(7)
	want := append(sequence(0, 6), blank)
	f.do("Gather", mpi.Slice(mine), at(f, 1, mpi.Slice(all), none), 1)
	Equal(t, all, at(f, 1, want, blanks(7)))

	all = blanks(7)
	f.do("Allgather", mpi.Slice(mine), mpi.Slice(all))
	Equal(t, all, want)

	all = blanks(6)
	copy(all[2*f.Rank():], mine)
	f.do("Gather", at(f, 1, mpi.InPlace, mpi.Slice(mine)), at(f, 1, mpi.Slice(all), none), 1)
	Equal(t, all, at(f, 1, want[:6], all))
	f.do("Allgather", mpi.InPlace, mpi.Slice(all))
	Equal(t, all, want[:6])
}

// Rank r has r elements from 10r on. These are two ways to lay them out.
var (
	ramp        = []int{0, 1, 2}
	rampLayouts = []struct{ displacements, all []int }{
		{packed, []int{10, 20, 21, blank, blank}},
		{[]int{5, 4, 1}, []int{blank, 20, 21, blank, 10}},
	}
)

func gatherVarying(t *testing.T, f form) {
	mine := sequence(10*f.Rank(), f.Rank())
	for _, layout := range rampLayouts {
		all := blanks(5)
		f.do("Gatherv", mpi.Slice(mine), at(f, 1, mpi.Slice(all), none), at(f, 1, ramp, nil), at(f, 1, layout.displacements, nil), 1)
		Equal(t, all, at(f, 1, layout.all, blanks(5)))

		all = blanks(5)
		f.do("Allgatherv", mpi.Slice(mine), mpi.Slice(all), ramp, layout.displacements)
		Equal(t, all, layout.all)

		for k, value := range all {
			if !slices.Contains(mine, value) {
				all[k] = blank
			}
		}
		f.do("Gatherv", at(f, 2, mpi.InPlace, mpi.Slice(mine)), mpi.Slice(all), ramp, layout.displacements, 2)
		Equal(t, all, at(f, 2, layout.all, all))
		f.do("Allgatherv", mpi.InPlace, mpi.Slice(all), ramp, layout.displacements)
		Equal(t, all, layout.all)
	}
}

func scatter(t *testing.T, f form) {
	all, mine := at(f, 1, mpi.Slice(sequence(0, 6)), none), blanks(2)
	f.do("Scatter", all, mpi.Slice(mine), 1)
	Equal(t, mine, sequence(2*f.Rank(), 2))

	mine = blanks(2)
	f.do("Scatter", all, at(f, 1, mpi.InPlace, mpi.Slice(mine)), 1)
	Equal(t, mine, at(f, 1, blanks(2), sequence(2*f.Rank(), 2)))
}

func scatterVarying(t *testing.T, f form) {
	want := sequence(10*f.Rank(), f.Rank())
	for _, layout := range rampLayouts {
		mine := blanks(f.Rank())
		f.do("Scatterv", at(f, 0, mpi.Slice(layout.all), none), at(f, 0, ramp, nil), layout.displacements, mpi.Slice(mine), 0)
		Equal(t, mine, want)

		mine = blanks(f.Rank())
		f.do("Scatterv", mpi.Slice(layout.all), ramp, layout.displacements, at(f, 1, mpi.InPlace, mpi.Slice(mine)), 1)
		Equal(t, mine, at(f, 1, blanks(1), want))
	}
}

func allToAll(t *testing.T, f form) {
	r := f.Rank()
	out, in := sequence(10*r, 6), blanks(7)
	want := slices.Concat(sequence(2*r, 2), sequence(10+2*r, 2), sequence(20+2*r, 2))
	f.do("Alltoall", mpi.Slice(out), mpi.Slice(in))
	Equal(t, in, append(want, blank))
	f.do("Alltoall", mpi.InPlace, mpi.Slice(out))
	Equal(t, out, want)
}

func allToAllVarying(t *testing.T, f form) {
	r := f.Rank()
	for _, layout := range rampLayouts {
		in := blanks(5)
		f.do("Alltoallv", mpi.Slice(slices.Repeat(sequence(10*r, r), 3)), []int{r, r, r}, packed, mpi.Slice(in), ramp, layout.displacements)
		Equal(t, in, layout.all)
	}
	both := sequence(10*r, 5)
	f.do("Alltoallv", mpi.InPlace, packed, packed, mpi.Slice(both), []int{1, 1, 1}, []int{0, 2, 4})
	Equal(t, both, []int{2 * r, 10*r + 1, 10 + 2*r, 10*r + 3, 20 + 2*r})
}

func allToAllTyped(t *testing.T, f form) {
	r := f.Rank()
	pair, strided := committed(mpi.Int64T.Contiguous(2))(t), committed(mpi.Int64T.Vector(2, 1, 2))(t)
	pairs, ones := []mpi.Datatype{pair, pair, pair}, []int{1, 1, 1}
	out, in := sequence(10*r, 6), blanks(8)
	f.do("Alltoallw", mpi.Slice(out), ones, packed, pairs, mpi.Slice(in), []int{2, 1, 1}, []int{48, 24, 0}, []mpi.Datatype{mpi.Int64T, pair, strided})
	Equal(t, in, []int{20 + 2*r, blank, 21 + 2*r, 10 + 2*r, 11 + 2*r, blank, 2 * r, 2*r + 1})

	f.do("Alltoallw", mpi.InPlace, packed, packed, []mpi.Datatype(nil), mpi.Slice(out), ones, packed, pairs)
	Equal(t, out, slices.Concat(sequence(2*r, 2), sequence(10+2*r, 2), sequence(20+2*r, 2)))

	// An empty block needs no datatype.
	counts, types, got := make([]int, 3), make([]mpi.Datatype, 3), blank
	counts[2-r], types[2-r] = 1, mpi.Int64T
	f.do("Alltoallw", mpi.Ptr(&r), counts, packed, types, mpi.Ptr(&got), counts, packed, types)
	Equal(t, got, 2-r)
}

// mixedDatatypes gathers rows into the columns of a matrix, and scatters them back.
func mixedDatatypes(t *testing.T, f form) {
	column := committed(own(mpi.Int64T.Vector(2, 1, 3))(t).CreateResized(0, 8))(t)
	row, matrix := sequence(10*f.Rank(), 2), blanks(6)
	f.do("Allgather", mpi.Slice(row), mpi.SliceAs(matrix, 3, column))
	Equal(t, matrix, []int{0, 10, 20, 1, 11, 21})
	var back [2]int
	f.do("Scatter", mpi.SliceAs(matrix, 3, column), mpi.Ptr(&back), 0)
	Equal(t, back[:], row)
}

func emptyCollectives(t *testing.T, f form) {
	untouched, zeros := blanks(3), make([]int, 3)
	for _, empty := range []mpi.Buffer{none, mpi.Slice[int](nil), mpi.Slice(untouched[:0])} {
		f.do("Bcast", empty, 0)
		f.do("Gather", empty, empty, 0)
		f.do("Scatter", empty, empty, 0)
		f.do("Allgather", empty, empty)
		f.do("Alltoall", empty, empty)
		f.do("Allgatherv", empty, empty, zeros, packed)
		f.do("Alltoallv", empty, zeros, packed, empty, zeros, packed)
		f.do("Reduce", empty, empty, mpi.Sum, 0)
		f.do("Allreduce", empty, empty, mpi.Sum)
		f.do("Scan", empty, empty, mpi.Sum)
		f.do("ReduceScatter", empty, empty, zeros, mpi.Sum)
		f.do("ReduceScatterBlock", empty, empty, mpi.Sum)
	}
	Equal(t, untouched, blanks(3))
}

// collectiveGuards makes each rank its own root, so that all refuse and none is left waiting.
func collectiveGuards(t *testing.T, f form) {
	ints := func(n int) mpi.Buffer { return mpi.Slice(blanks(n)) }
	self, same, ones := f.Rank(), ints(3), []int{1, 1, 1}
	types := []mpi.Datatype{mpi.Int64T, mpi.Int64T, mpi.Int64T}
	for _, root := range []int{3, mpi.ProcNull, mpi.Root, mpi.AnySource, 1 << 32} {
		Is(t, f.try("Bcast", ints(1), root), mpi.ErrRoot)
		Is(t, f.try("Reduce", ints(1), ints(1), mpi.Sum, root), mpi.ErrRoot)
	}
	Is(t, f.try("Bcast", mpi.InPlace, 0), mpi.ErrBuffer)
	Is(t, f.try("Gather", ints(2), ints(5), self), mpi.ErrBuffer)
	Is(t, f.try("Gather", ints(1), none, self), mpi.ErrBuffer)
	Is(t, f.try("Gather", mpi.InPlace, ints(3), (self+1)%3), mpi.ErrBuffer)
	Is(t, f.try("Gather", mpi.InPlace, ints(4), self), mpi.ErrBuffer)
	Is(t, f.try("Allgather", ints(1), mpi.InPlace), mpi.ErrBuffer)
	Is(t, f.try("Allgather", mpi.Slice([]byte{1}), ints(3)), mpi.ErrType)
	Is(t, f.try("Scatter", ints(4), ints(2), self), mpi.ErrBuffer)
	Is(t, f.try("Scatter", ints(6), ints(1), self), mpi.ErrBuffer)
	Is(t, f.try("Alltoall", ints(6), ints(5)), mpi.ErrBuffer)
	Is(t, f.try("Alltoall", ints(4), ints(6)), mpi.ErrBuffer)
	Is(t, f.try("Alltoall", same, same), mpi.ErrBuffer)
	for _, bad := range []struct {
		counts, displacements []int
		want                  error
	}{
		{ones[:2], nil, mpi.ErrArg},
		{ones, []int{0, 1}, mpi.ErrArg},
		{[]int{1, 1, 2}, nil, mpi.ErrBuffer},
		{ones, []int{0, 1, 24}, mpi.ErrBuffer},
		{ones, []int{0, 1, -1}, mpi.ErrBuffer},
		{ones, []int{0, 1, 1 << 62}, mpi.ErrDisp},
		{[]int{1, 1, -1}, nil, mpi.ErrCount},
	} {
		Is(t, f.try("Gatherv", ints(1), ints(3), bad.counts, bad.displacements, self), bad.want)
		Is(t, f.try("Allgatherv", ints(1), ints(3), bad.counts, bad.displacements), bad.want)
		Is(t, f.try("Scatterv", ints(3), bad.counts, bad.displacements, ints(1), self), bad.want)
		Is(t, f.try("Alltoallv", ints(3), bad.counts, bad.displacements, ints(3), ones, packed), bad.want)
		Is(t, f.try("Alltoallv", ints(3), ones, packed, ints(3), bad.counts, bad.displacements), bad.want)
		Is(t, f.try("Alltoallw", ints(3), ones, packed, types, ints(3), bad.counts, bad.displacements, types), bad.want)
	}
	Is(t, f.try("Gatherv", ints(2), ints(3), ones, packed, self), mpi.ErrBuffer)
	Is(t, f.try("Scatterv", ints(3), ones, packed, ints(0), self), mpi.ErrBuffer)
	Is(t, f.try("Alltoallw", ints(3), ones, packed, types[:2], ints(3), ones, packed, types), mpi.ErrArg)
	Is(t, f.try("Alltoallw", ints(3), ones, packed, make([]mpi.Datatype, 3), ints(3), ones, packed, types), mpi.ErrType)
	Is(t, f.try("Alltoallw", mpi.Slice(make([]string, 3)), ones, packed, types, ints(3), ones, packed, types), mpi.ErrType)
	Is(t, f.on(mpi.CommNull).try("Allgatherv", ints(1), ints(3), ones, packed), mpi.ErrComm)
}

func persistentRounds(t *testing.T, world mpi.Comm) {
	mine, sum, all := 0, 0, blanks(3)
	requests := []mpi.Request{
		own(world.AllreduceInit(mpi.Ptr(&mine), mpi.Ptr(&sum), mpi.Sum, mpi.InfoNull))(t),
		own(world.AllgathervInit(mpi.Ptr(&mine), mpi.Slice(all), []int{1, 1, 1}, packed, mpi.InfoNull))(t),
	}
	for round := range 3 {
		mine = round + world.Rank()
		runtime.GC()
		OK(t, mpi.Startall(requests))
		wait(t, requests...)
		Equal(t, sum, 3*round+3)
		Equal(t, all, sequence(round, 3))
	}
}

// argumentsOutliveTheCall takes away all but the receive buffer while a collective is in flight.
func argumentsOutliveTheCall(t *testing.T, f form) {
	r, comm := f.Rank(), own(f.Dup())(t)
	op := own(sumPlus(0))(t)
	var singles []mpi.Datatype
	single := func() mpi.Datatype {
		singles = append(singles, committed(mpi.Int64T.Contiguous(1))(t))
		return singles[len(singles)-1]
	}
	as := func(data []int) mpi.Buffer { return mpi.SliceAs(data, len(data), single()) }
	counts, types := []int{1, 1, 1}, []mpi.Datatype{single(), single(), single()}
	exchanged, gathered, varied, spread, sum := blanks(3), blanks(3), blanks(3), []int{r}, []int{r}
	pending := []func() error{
		f.on(comm).begin("Alltoallw", mpi.Slice(sequence(10*r, 3)), counts, packed, types, mpi.Slice(exchanged), counts, packed, types),
		f.begin("Allgather", as([]int{r}), as(gathered)),
		f.begin("Allgatherv", as([]int{r}), as(varied), counts, packed),
		f.begin("Bcast", as(spread), 1),
		f.begin("Allreduce", mpi.InPlace, as(sum), op),
	}
	clear(counts)
	clear(types)
	OK(t, errors.Join(op.Free(), comm.Free()))
	for _, datatype := range singles {
		OK(t, datatype.Free())
		committed(mpi.Int8T.Contiguous(1))(t) // which may take its place
	}
	own(f.Split(r, 0))(t)
	runtime.GC()
	for _, finish := range pending {
		OK(t, finish())
	}
	Equal(t, [][]int{exchanged, gathered, varied, spread, sum}, [][]int{{r, 10 + r, 20 + r}, {0, 1, 2}, {0, 1, 2}, {1}, {3}})
}

// twoGroups joins ranks 0 and 1 of the world to rank 2.
func twoGroups(t *testing.T, world mpi.Comm) mpi.Comm {
	side := world.Rank() / 2
	return own(own(world.Split(side, 0))(t).IntercommCreate(0, world, 2-2*side, 5))(t)
}

// rootedBetweenGroups has rank 1 as the root, 0 as a bystander and 2 as the other group.
func rootedBetweenGroups(t *testing.T, f form) {
	r, inter := f.Rank(), f.on(twoGroups(t, f.Comm))
	root := []int{mpi.ProcNull, mpi.Root, 1}[r]
	moves := func(from, to int, call func(send, recv mpi.Buffer)) {
		t.Helper()
		in := blanks(2)
		call(at(f, from, mpi.Slice([]int{5, 6}), none), at(f, to, mpi.Slice(in), none))
		Equal(t, in, at(f, to, []int{5, 6}, blanks(2)))
	}
	counts := at(f, 1, []int{2}, nil)
	moves(1, 2, func(send, recv mpi.Buffer) { inter.do("Bcast", at(f, 1, send, recv), root) })
	moves(1, 2, func(send, recv mpi.Buffer) { inter.do("Scatter", send, recv, root) })
	moves(1, 2, func(send, recv mpi.Buffer) { inter.do("Scatterv", send, counts, packed, recv, root) })
	moves(2, 1, func(send, recv mpi.Buffer) { inter.do("Gather", send, recv, root) })
	moves(2, 1, func(send, recv mpi.Buffer) { inter.do("Gatherv", send, recv, counts, packed, root) })
	moves(2, 1, func(send, recv mpi.Buffer) { inter.do("Reduce", send, recv, mpi.Sum, root) })

	inter.do("Bcast", none, root)
	inter.do("Reduce", none, none, mpi.Sum, root)
	inter.do("Gather", none, none, root)
	inter.do("Scatter", none, none, root)

	// The bystander must have kept in step.
	all := blanks(2)
	inter.do("Gather", mpi.Ptr(&r), mpi.Slice(all), at(f, 2, mpi.Root, 0))
	Equal(t, all, at(f, 2, []int{0, 1}, blanks(2)))
}

func exchangeBetweenGroups(t *testing.T, f form) {
	r, inter := f.Rank(), f.on(twoGroups(t, f.Comm))
	inter.do("Barrier")
	in := blanks(at(f, 2, 2, 3))
	mine, want := at(f, 2, []int{7, 8, 9}, []int{r}), at(f, 2, []int{0, 1}, []int{7, 8, 9})
	inter.do("Allgather", mpi.Slice(mine), mpi.Slice(in))
	Equal(t, in, want)
	clear(in)
	inter.do("Allgatherv", mpi.Slice(mine), mpi.Slice(in), at(f, 2, []int{1, 1}, []int{3}), packed)
	Equal(t, in, want)

	out, want := at(f, 2, []int{20, 21}, []int{r}), at(f, 2, []int{0, 1}, []int{20 + r})
	ones, types := slices.Repeat([]int{1}, len(out)), slices.Repeat([]mpi.Datatype{mpi.Int64T}, len(out))
	for _, exchange := range []func(send, recv mpi.Buffer){
		func(send, recv mpi.Buffer) { inter.do("Alltoall", send, recv) },
		func(send, recv mpi.Buffer) { inter.do("Alltoallv", send, ones, packed, recv, ones, packed) },
		func(send, recv mpi.Buffer) {
			inter.do("Alltoallw", send, ones, packed, types, recv, ones, packed, types)
		},
	} {
		in = blanks(len(out))
		exchange(mpi.Slice(out), mpi.Slice(in))
		Equal(t, in, want)
	}
	Is(t, inter.try("Allgather", mpi.InPlace, mpi.Slice(in)), mpi.ErrBuffer)
	Is(t, inter.try("Bcast", mpi.Slice(in), len(out)), mpi.ErrRoot)
}

func reduceBetweenGroups(t *testing.T, f form) {
	r, inter := f.Rank(), f.on(twoGroups(t, f.Comm))
	out, in := mpi.Slice(sequence(10*r, 2)), blanks(2)
	inter.do("Allreduce", out, mpi.Slice(in), mpi.Sum)
	Equal(t, in, at(f, 2, []int{10, 12}, []int{20, 21}))

	want := at(f, 2, []int{10, 12}, []int{20 + r, blank})
	in = blanks(2)
	inter.do("ReduceScatterBlock", out, mpi.Slice(in), mpi.Sum)
	Equal(t, in, want)
	in = blanks(2)
	inter.do("ReduceScatter", out, mpi.Slice(in), at(f, 2, []int{2}, []int{1, 1}), mpi.Sum)
	Equal(t, in, want)

	Is(t, inter.try("Scan", out, mpi.Slice(in), mpi.Sum), mpi.ErrComm)
	Is(t, inter.try("Allreduce", mpi.InPlace, mpi.Slice(in), mpi.Sum), mpi.ErrBuffer)
}
