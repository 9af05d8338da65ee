package value

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
)

// moveBodies starts the transfers that the roll call has announced. Bodies for everyone go
// through the library's collectives. The others go straight to their ranks, as in its v collectives.
func (x *exchange) moveBodies() error {
	shared, words := 0, 0
	x.moving = 0
	for _, l := range x.letters {
		if x.moving += l.bodySize; l.to == everyone && l.bodySize > 0 {
			shared, words = shared+1, words+wordsOf(l.bodySize)
		}
	}
	if shared > 1 && words <= math.MaxInt32 {
		return x.allgatherBodies(words)
	}
	if x.ctx.Done() != nil {
		x.stopBorrowing() // MPI cannot be told to let go, should the context end
	}
	if shared > 1 {
		x.sortLetters() // as all ranks must broadcast in one order
	}
	comm := x.channel.comm
	for k := range x.letters {
		l := &x.letters[k]
		if l.bodySize == 0 || l.from == l.to {
			continue
		}
		if l.from != x.rank {
			l.body, l.fresh = x.room(l.bodySize, len(l.text) > 0), true
		}
		var err error
		if l.to == everyone {
			err = x.started(comm.Ibcast(mpi.Slice(l.body), l.from))
		} else {
			err = x.started(comm.Irecv(mpi.Slice(l.body), l.from, bodyTag))
		}
		if err != nil {
			return err
		}
	}
	for _, l := range x.leaving {
		x.moving += l.bodySize
		if err := x.started(comm.Isend(mpi.Slice(l.body), l.to, bodyTag)); err != nil {
			return err
		}
	}
	return nil
}

func (x *exchange) started(request mpi.Request, err error) error {
	x.await(request)
	return err
}

// room is memory for bodies. That for the elements of plain slices becomes theirs.
func (x *exchange) room(size int, elements bool) []byte {
	if elements {
		return codec.Room(size)
	}
	m := x.hold()
	m.resize(size)
	return m.bytes
}

// Bodies are gathered in words, which keeps each aligned.
func wordsOf(size int) int { return (size + 7) / 8 }

// allgatherBodies gathers in place, so this rank's body is copied once, into its own result.
func (x *exchange) allgatherBodies(words int) error {
	x.sortLetters()
	elements, equal, counts := false, true, make([]int, x.size)
	for _, l := range x.letters {
		counts[l.from] = wordsOf(l.bodySize)
		elements, equal = elements || l.bodySize > 0 && len(l.text) > 0, equal && counts[l.from]*x.size == words
	}
	all := x.room(8*words, elements)
	buffer := mpi.Slice(unsafe.Slice((*uint64)(unsafe.Pointer(&all[0])), words))
	for k := range x.letters {
		l := &x.letters[k]
		place := all[:8*counts[l.from]]
		if all = all[len(place):]; l.from == x.rank {
			clear(place[copy(place, l.body):])
		}
		l.body, l.borrowed, l.fresh = place[:l.bodySize], false, true
	}
	if equal {
		return x.started(x.channel.comm.Iallgather(mpi.InPlace, buffer))
	}
	return x.started(x.channel.comm.Iallgatherv(mpi.InPlace, buffer, counts, nil))
}

func (x *exchange) sortLetters() {
	slices.SortFunc(x.letters, func(a, b letter) int { return cmp.Compare(a.from, b.from) })
}

// stopBorrowing copies the bodies that are the caller's and that other ranks need.
func (x *exchange) stopBorrowing() {
	for _, letters := range [][]letter{x.letters, x.leaving} {
		for k := range letters {
			if l := &letters[k]; l.borrowed && l.to != x.rank {
				m := x.hold()
				m.bytes = append(m.bytes, l.body...)
				l.body, l.borrowed = m.bytes, false
			}
		}
	}
}
