package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpit"
	"github.com/mpigen/mpigen/plain"
	"github.com/mpigen/mpigen/value"
)

func noDigest() float64 { return 0 }

var growth = map[string]work{
	"growth/Window": func(size int) (func(), func() float64) {
		return func() {
			_, win, err := world.WinAllocate(size, 8, mpi.InfoNull)
			must(err)
			must(win.Free())
		}, noDigest
	},
	"growth/Keyvals": func(n int) (func(), func() float64) {
		keys := make([]mpi.CommKeyval, n)
		return func() {
			comm := get(mpi.CommSelf.Dup())
			for k := range keys {
				keys[k] = get(mpi.CommCreateKeyval(nil, nil))
				must(comm.SetAttr(keys[k], k))
			}
			must(comm.Free())
			for _, key := range keys {
				must(key.Free())
			}
		}, noDigest
	},
}

// figureOf answers the cases that count something other than time.
func figureOf(name string, size int) (figure float64, ok bool) {
	if name == "growth/Memory" {
		_, rest, _ := strings.Cut(string(get(os.ReadFile("/proc/self/status"))), "RssAnon:")
		get(fmt.Sscan(rest, &figure))
		return get(plain.Allreduce(world, 1024*figure, mpi.Max)), true
	}
	if path := strings.Split(name, "/"); path[0] == "traffic" {
		return traffic(path[1], path[2], path[3], size), true
	}
	return 0, false
}

// traffic returns the messages ("count") or bytes ("size") that the busiest rank sends and
// receives in a collective of a package. Open MPI 5's monitor counts those within the
// library too. Without it the figure is NaN.
func traffic(pkg, collective, counter string, size int) float64 {
	ctx, block, all := context.Background(), make([]byte, size), make([]byte, ranks*size)
	operation := map[string]func(){
		"mpi/Bcast":       func() { must(world.Bcast(mpi.Slice(block), 0)) },
		"mpi/Allgather":   func() { must(world.Allgather(mpi.Slice(block), mpi.Slice(all))) },
		"mpi/Alltoall":    func() { must(world.Alltoall(mpi.Slice(slices.Clone(all)), mpi.Slice(all))) },
		"value/Bcast":     func() { get(value.Bcast(ctx, world, block, 0)) },
		"value/Allgather": func() { get(value.Allgather(ctx, world, block)) },
		"value/Alltoall":  func() { get(value.Alltoall(ctx, world, slices.Repeat([][]byte{block}, ranks))) },
	}[pkg+"/"+collective]
	operation() // the first of value's duplicates the communicator

	get(mpit.InitThread(mpi.ThreadMultiple))
	defer func() { must(mpit.Finalize()) }()
	index, err := mpit.PvarGetIndex("pml_monitoring_messages_"+counter, mpit.PvarClassSize)
	if errors.Is(err, mpit.ErrInvalidName) {
		return math.NaN()
	}
	session := get(mpit.PvarSessionCreate())
	handle, _, err := session.HandleAlloc(get(index, err), world)
	must(err)
	before, sent := make([]uint64, ranks), make([]uint64, ranks)
	must(session.Start(handle))
	must(session.Read(handle, mpi.Slice(before)))
	operation()
	must(session.Read(handle, mpi.Slice(sent)))
	must(session.Free())

	through := make([]uint64, ranks)
	for to := range sent {
		through[to] += sent[to] - before[to]
		through[rank] += sent[to] - before[to]
	}
	must(world.Allreduce(mpi.InPlace, mpi.Slice(through), mpi.Sum))
	return float64(slices.Max(through))
}
