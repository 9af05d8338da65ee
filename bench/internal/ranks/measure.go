//go:build mpibench

package main

import (
	"fmt"
	"math"
	"regexp"
	"runtime"
	"time"
	"unsafe"

	"github.com/mpigen/mpigen/bench/internal/protocol"
	"github.com/mpigen/mpigen/generated/mpi"
)

// A benchmark is an operation, written once for each side. Each side leaves its
// result in outs.
type benchmark struct {
	name   string
	sizes  []int // of a message, in bytes
	blocks int   // messages in a buffer, if more than one

	ours, mpif, mpif08, cgo func()
	c                       unsafe.Pointer // a LOOP

	setup         func() (teardown func())
	before, after func() // around each turn, untimed

	nonblocking bool // it makes requests
	serialized  bool // its small sizes are timed under MainSerialized too
	cumulative  bool // each operation adds to outs
	noResult    bool
	repeats     int // operations in one call of ours, where a call would drown one
}

const (
	kib = 1 << 10
	mib = 1 << 20
)

var (
	tiny     = []int{8}
	twoSizes = []int{8, mib}
	allSizes = []int{8, kib, 64 * kib, mib, 64 * mib}
)

// cases lists the benchmark at each of its sizes.
func (b benchmark) cases(group protocol.Group) (cases []protocol.Case) {
	c := protocol.Case{Name: string(group) + "/" + b.name, Group: group, Blocks: max(b.blocks, 1), Turns: 10, TurnTime: plan.Time / 10}
	switch group {
	case protocol.PointToPoint, protocol.Collective, protocol.File:
		c.Blocking = !b.nonblocking
	case protocol.Value, protocol.Pool:
		// Long enough for several collections of their garbage.
		c.Turns, c.TurnTime = 3, plan.Time
	}
	if b.sizes == nil {
		c.Label = c.Name
		return []protocol.Case{c}
	}
	for _, c.Bytes = range b.sizes {
		c.Label = c.Name + "/" + protocol.FormatSize(c.Bytes)
		cases = append(cases, c)
	}
	return cases
}

type side struct {
	name    string
	run     func(n int)
	repeats int
}

func (b benchmark) sides() (sides []side) {
	chosen := regexp.MustCompile("^(" + plan.Side + ")$")
	add := func(name string, operation func(), repeats int) {
		if operation != nil && chosen.MatchString(name) {
			sides = append(sides, side{name, func(n int) {
				for range n {
					operation()
				}
			}, repeats})
		}
	}
	add(protocol.Ours, b.ours, max(b.repeats, 1))
	add(protocol.Cgo, b.cgo, 1)
	if b.c != nil && chosen.MatchString(protocol.C) {
		sides = append(sides, side{protocol.C, func(n int) { runLoop(b.c, n) }, 1})
	}
	add(protocol.Mpif, b.mpif, 1)
	add(protocol.Mpif08, b.mpif08, 1)
	return sides
}

// measure lets the sides take turns, each at the same number of operations.
func (b benchmark) measure(c *protocol.Case) {
	allocate(c.Bytes, c.Blocks)
	teardown := func() {} // not deferred, since after a panic it would wait for the other rank
	if b.setup != nil {
		teardown = b.setup()
	}
	runtime.GC()

	sides, n := b.sides(), math.MaxInt
	for _, s := range sides {
		fit, each := calibrate(s, c.TurnTime)
		n = min(n, fit)
		c.Turns = min(c.Turns, max(int(2*plan.Time/each), 3))
	}
	c.Samples = map[string]protocol.Sample{}
	for turn := range c.Turns {
		for i := range sides {
			s := sides[(turn+i)%len(sides)]
			now := b.turn(s, n)
			if now.Digest == 0 && !b.noResult {
				panic(fmt.Sprintf("%s: %s left no result", c.Label, s.name))
			}
			if past, found := c.Samples[s.name]; found {
				if !protocol.Agree(now.Digest, past.Digest) {
					panic(fmt.Sprintf("%s: the result of %s changes between turns", c.Label, s.name))
				}
				now.Times = append(past.Times, now.Times...)
				// The least, since the Go run time allocates a little of its own.
				now.Allocs, now.AllocBytes = min(now.Allocs, past.Allocs), min(now.AllocBytes, past.AllocBytes)
			}
			c.Samples[s.name] = now
		}
	}
	teardown()
}

// calibrate warms a side up, and returns how many operations fill a turn and how long each takes.
func calibrate(s side, turn time.Duration) (fit int, each time.Duration) {
	for n := 1; ; n *= 2 {
		elapsed := time.Duration(reduce(float64(timed(s, n)), mpi.Max))
		if elapsed >= turn/4 { // perhaps only because it was the first, or was interrupted
			elapsed = min(elapsed, time.Duration(reduce(float64(timed(s, n)), mpi.Max)))
		}
		if elapsed >= turn/4 {
			each = max(elapsed/time.Duration(n), 1)
			return max(int(turn/each), 1), each
		}
	}
}

func timed(s side, n int) time.Duration {
	must(world.Barrier())
	start := time.Now()
	s.run(n)
	must(world.Barrier()) // a sender may be far ahead of its receiver
	return time.Since(start)
}

func (b benchmark) turn(s side, n int) protocol.Sample {
	for i := range probes {
		outs[i] = 0
	}
	if b.before != nil {
		b.before()
	}
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	elapsed := timed(s, n)
	runtime.ReadMemStats(&end)
	if b.after != nil {
		b.after()
	}

	operations, digest := float64(n*s.repeats), 0.0
	for i := range probes {
		digest += outs[i] * float64(1+rank+i%13)
	}
	if b.cumulative {
		digest /= operations
	}
	return protocol.Sample{
		Times:      []float64{float64(elapsed) / operations},
		Digest:     reduce(digest, mpi.Sum),
		Allocs:     reduce(float64(end.Mallocs-start.Mallocs), mpi.Max) / operations,
		AllocBytes: reduce(float64(end.TotalAlloc-start.TotalAlloc), mpi.Max) / operations,
	}
}

// probes yields the places in outs that are cleared before a turn and read after
// it: all of a short buffer, and a few hundred of a long one.
func probes(yield func(int) bool) {
	for i := len(outs) - 1; i >= 0 && yield(i); {
		i -= len(outs)/256 | 1
	}
}

func reduce(x float64, op mpi.Op) float64 {
	must(world.Allreduce(mpi.InPlace, mpi.Ptr(&x), op))
	return x
}
