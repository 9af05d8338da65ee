package plain

import (
	"cmp"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/cached"
)

// Exchange sends each part to the rank that is its key, and returns what other ranks
// sent to this one. Empty parts are not sent. Every rank makes the call, but its cost grows
// only with the ranks that it sends to and hears from, and with the logarithm of the rest.
//
// The first call duplicates comm. Each part that is sent takes a request, which is allocated.
func Exchange[T any](comm mpi.Comm, parts map[int][]T, reuse *Parts[T]) (_ *Parts[T], err error) {
	defer in("Exchange", &err)
	x, err := exchanges.Of(comm)
	if err != nil {
		return nil, err
	}
	x.width, x.fault = widthOf[T]()
	for rank := range parts {
		if rank < 0 || rank >= x.size {
			x.refuse(mpi.ErrRank, "there is no rank %d among %d", rank, x.size)
		}
	}
	x.tag, x.requests, x.arrivals = 1-x.tag, x.requests[:0], x.arrivals[:0]
	got := reuse.emptied()
	for rank, part := range parts {
		if len(part) == 0 || x.fault != nil {
			continue
		}
		if overlap(part, got.Data[:cap(got.Data)]) {
			got.Data = nil
		}
		request, err := x.comm.Issend(mpi.Slice(part), rank, x.tag)
		if err != nil {
			return nil, err
		}
		x.requests = append(x.requests, request)
	}
	if got.spare, err = receiveAll(x, got.spare[:0]); err != nil {
		return nil, err
	}
	if err := x.verdict(); err != nil {
		return nil, err
	}
	got.arrange(x.arrivals)
	return got, nil
}

// An exchange is the state of [Exchange] on one communicator.
type exchange struct {
	call
	// tag alternates, since a rank may begin the next exchange while another still receives.
	tag      int
	requests []mpi.Request
	arrivals []arrival
}

type arrival struct{ rank, count, offset int }

var exchanges = cached.Key[*exchange]{
	Make: func(comm mpi.Comm) (*exchange, error) {
		private, err := comm.Dup()
		return &exchange{call: call{comm: private, rank: comm.Rank(), size: comm.Size()}}, err
	},
	Drop: func(x *exchange) error { return x.comm.Free() },
}

// receiveAll appends what arrives until nothing is left on its way. A synchronous send
// completes once it is being received, and a rank whose sends are complete joins a
// reduction. So when that completes, so has every send. This is Hoefler, Siebert and
// Lumsdaine's nonblocking consensus.
func receiveAll[T any](x *exchange, data []T) ([]T, error) {
	for joined := false; ; {
		found, status, err := x.comm.Iprobe(mpi.AnySource, x.tag)
		if err != nil {
			return nil, err
		}
		if found {
			if data, err = receive(x, data, status); err != nil {
				return nil, err
			}
			continue
		}
		switch done, err := mpi.Testall(x.requests, nil); {
		case err != nil || done && joined:
			return data, err
		case done:
			x.propose(0, 0)
			request, err := x.comm.Iallreduce(mpi.Slice(x.terms[:]), mpi.Slice(x.agreed[:]), mpi.Max)
			if err != nil {
				return nil, err
			}
			x.requests, joined = append(x.requests[:0], request), true
		}
	}
}

func receive[T any](x *exchange, data []T, status mpi.Status) ([]T, error) {
	if x.fault == nil {
		count, err := mpi.CountOf[T](status)
		if err != nil {
			return nil, err
		}
		if at := len(data); count != mpi.Undefined {
			data = slices.Grow(data, count)[:at+count]
			x.arrivals = append(x.arrivals, arrival{status.Source, count, at})
			_, err = x.comm.Recv(mpi.Slice(data[at:]), status.Source, x.tag)
			return data, err
		}
		x.refuse(mpi.ErrType, "rank %d sent elements of another type", status.Source)
	}
	// The exchange will fail, but the sender must not be left waiting.
	size, err := mpi.CountOf[byte](status)
	if err == nil {
		_, err = x.comm.Recv(mpi.Slice(make([]byte, size)), status.Source, x.tag)
	}
	return data, err
}

// arrange makes Data of what lies in spare, in rank order, so that results do not depend on timing.
func (p *Parts[T]) arrange(arrivals []arrival) {
	byRank := func(a, b arrival) int { return cmp.Compare(a.rank, b.rank) }
	inOrder := slices.IsSortedFunc(arrivals, byRank)
	if inOrder {
		p.Data, p.spare = p.spare, p.Data
	} else {
		slices.SortFunc(arrivals, byRank)
		p.Data = room(p.Data, len(p.spare), nil)
	}
	offset := 0
	for _, a := range arrivals {
		if !inOrder {
			copy(p.Data[offset:], p.spare[a.offset:][:a.count])
		}
		offset = p.add(a.rank, a.count, offset)
	}
}
