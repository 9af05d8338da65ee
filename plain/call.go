package plain

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/cached"
)

// A call is one rank's part in a collective. A bad argument does not end it: the rank
// tells the others in the first step, and then all of them stop.
type call struct {
	comm       mpi.Comm
	rank, size int
	// width is the size of an element.
	width int
	fault error

	// The rest is memory for the library, which is kept so that calls allocate nothing.
	terms, agreed terms
	sent, got     []notice
	counts        []int
	sending       []int
	offsets       []int
	words         []uint64
}

var calls = sync.Pool{New: func() any { return new(call) }}

// begin fails only if comm can carry no collective.
func begin[T any](comm mpi.Comm) (*call, error) {
	if err := cached.Intra(comm); err != nil {
		return nil, err
	}
	c := calls.Get().(*call)
	c.comm, c.rank, c.size = comm, comm.Rank(), comm.Size()
	c.width, c.fault = widthOf[T]()
	return c, nil
}

// accepted holds the element types that have been checked.
var accepted sync.Map

func widthOf[T any]() (int, error) {
	var element *T
	width, t := int(unsafe.Sizeof(*element)), reflect.TypeFor[T]()
	if _, ok := accepted.Load(t); ok {
		return width, nil
	}
	if width == 0 {
		return 0, fmt.Errorf("elements of type %v have no size (%w)", t, mpi.ErrType)
	}
	_, err := mpi.TypeOf[T]()
	if err == nil {
		accepted.Store(t, nil)
	}
	return width, err
}

func (c *call) end() { calls.Put(c) }

func (c *call) refuse(class mpi.ErrorCode, format string, args ...any) {
	if c.fault == nil {
		c.fault = fmt.Errorf("%s (%w)", fmt.Sprintf(format, args...), class)
	}
}

// divide checks that counts deal out exactly n elements, and keeps them with their offsets.
func (c *call) divide(counts []int, n int) {
	if len(counts) != c.size {
		c.refuse(mpi.ErrCount, "there are %d counts for %d ranks", len(counts), c.size)
		return
	}
	c.sending, c.offsets = append(c.sending[:0], counts...), c.offsets[:0]
	left := n
	for rank, count := range counts {
		if count < 0 || count > left {
			c.refuse(mpi.ErrCount, "the count for rank %d is %d, and %d of the %d elements are left", rank, count, left, n)
			return
		}
		c.offsets, left = append(c.offsets, n-left), left-count
	}
	if left > 0 {
		c.refuse(mpi.ErrCount, "the counts add up to %d, but there are %d elements", n-left, n)
	}
}

func blame(rank int) error { return fmt.Errorf("rank %d passed a bad argument (%w)", rank, mpi.ErrArg) }

func differ(what string, a, b int, class mpi.ErrorCode) error {
	return fmt.Errorf("the ranks differ in their %s: %d and %d (%w)", what, a, b, class)
}

// terms open a collective with a root. Each rank learns the greatest of each, and so
// from a negated one the least.
type terms [6]int

const (
	termLength = iota
	termRoot
	termRootNegated
	termWidth
	termWidthNegated
	termCulprit // a rank with a bad argument, plus one
)

func (c *call) propose(root, length int) {
	if root < 0 || root >= c.size {
		c.refuse(mpi.ErrRoot, "there is no rank %d among %d", root, c.size)
	}
	if c.terms = (terms{length, root, -root, c.width, -c.width}); c.fault != nil {
		c.terms[termCulprit] = c.rank + 1
	}
}

func (c *call) verdict() error {
	switch t := &c.agreed; {
	case c.fault != nil:
		return c.fault
	case t[termCulprit] > 0:
		return blame(t[termCulprit] - 1)
	case t[termRoot] != -t[termRootNegated]:
		return differ("root", -t[termRootNegated], t[termRoot], mpi.ErrRoot)
	case t[termWidth] != -t[termWidthNegated]:
		return differ("size of an element", -t[termWidthNegated], t[termWidth], mpi.ErrType)
	}
	return nil
}

// agree checks that all ranks can go on, and returns the greatest of their lengths.
func (c *call) agree(root, length int) (greatest int, err error) {
	c.propose(root, length)
	if err := c.comm.Allreduce(mpi.Slice(c.terms[:]), mpi.Slice(c.agreed[:]), mpi.Max); err != nil {
		return 0, err
	}
	return c.agreed[termLength], c.verdict()
}

// A notice opens a collective in which each rank hears from all.
type notice [3]int

const (
	noticeCount = iota // or -1 after a bad argument
	noticeWidth
	noticeGreatest // of the sender's counts
)

// announce tells each rank its count, or all ranks the one count, with the given collective.
// It leaves the counts that it hears in c.counts, and returns the greatest of any rank.
func (c *call) announce(counts []int, n int, collective func(mpi.Comm, mpi.Buffer, mpi.Buffer) error) (greatest int, err error) {
	c.sent, c.got, c.counts = room(c.sent, n, nil), room(c.got, c.size, nil), c.counts[:0]
	if c.fault == nil {
		greatest = slices.Max(counts)
	}
	for k := range c.sent {
		if c.sent[k] = (notice{-1, c.width, greatest}); c.fault == nil {
			c.sent[k][noticeCount] = counts[k]
		}
	}
	if err := collective(c.comm, numbers(c.sent), numbers(c.got)); err != nil {
		return 0, err
	}
	if c.fault != nil {
		return 0, c.fault
	}
	for rank, heard := range c.got {
		if heard[noticeCount] < 0 {
			return 0, blame(rank)
		}
		if heard[noticeWidth] != c.width {
			return 0, differ("size of an element", c.width, heard[noticeWidth], mpi.ErrType)
		}
		c.counts, greatest = append(c.counts, heard[noticeCount]), max(greatest, heard[noticeGreatest])
	}
	return greatest, nil
}

// numbers spares the library a derived datatype.
func numbers(notices []notice) mpi.Buffer {
	return mpi.Slice(unsafe.Slice(&notices[0][0], len(notices)*len(notice{})))
}

// in names the function that failed.
func in(function string, err *error) {
	if *err != nil {
		*err = fmt.Errorf("plain.%s: %w", function, *err)
	}
}
