package libmpi

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
)

// A Status describes a completed operation.
type Status struct {
	// The unused word gives Status the layout of a Fortran-style status, whose indices start at 1.
	_ int
	// Source and Tag are those of the message that was received.
	Source, Tag int
	// Error is set only by the procedures that complete several requests at once.
	Error errs.Code
	// raw holds the count and whether the operation was cancelled, in the library's layout.
	raw rawStatus
}

// A rawStatus is large enough for the MPI_Status of any ABI.
type rawStatus [4]uint64

// AnyStatus is the Status of a typed package. That declares the same fields itself, so that
// its reference shows them, and fails to compile if the layout is another.
type AnyStatus interface{ String() string }

// StatusOf views a typed status as a plain one.
func StatusOf[S AnyStatus](status *S) *Status { return (*Status)(unsafe.Pointer(status)) }

// Statuses views a slice of typed statuses as plain ones.
func Statuses[S AnyStatus](statuses []S) []Status { return *(*[]Status)(unsafe.Pointer(&statuses)) }

func (r *rawStatus) field(offset int) *int32 { return (*int32)(unsafe.Add(unsafe.Pointer(r), offset)) }

// decode sets the exported fields from raw. The library's Error is mostly undefined.
func (s *Status) decode() {
	s.Source = StandardRank(int(*s.raw.field(Library.Status.Source)))
	s.Tag = standardTag(int(*s.raw.field(Library.Status.Tag)))
}

func (s *Status) decodeError() { s.Error = StandardCode(int(*s.raw.field(Library.Status.Error))) }

func (s *Status) encode() rawStatus {
	raw := s.raw
	code, _ := NativeCode(s.Error)
	*raw.field(Library.Status.Source) = int32(nativeRank(s.Source))
	*raw.field(Library.Status.Tag) = int32(nativeTag(s.Tag))
	*raw.field(Library.Status.Error) = int32(code)
	return raw
}

// StatusAt copies a status of the library's size.
func StatusAt(address uintptr) (s Status) {
	copy(s.raw.bytes(), unsafe.Slice(PointerTo[byte](address), Library.Status.Size))
	s.decode()
	return s
}

func (r *rawStatus) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(r)), Library.Status.Size)
}

// OutStatus passes storage for a status.
func (c *Call) OutStatus(i int) {
	c.status = rawStatus{}
	c.Arg[i] = uintptr(unsafe.Pointer(&c.status))
}

// Status passes a status by reference.
func (c *Call) Status(i int, s *Status) {
	c.OutStatus(i)
	if s == nil {
		c.Fail(errs.ErrArg, "the status is nil")
	} else if c.Err == nil {
		c.status = s.encode()
	}
}

// ReadStatus reads the status of OutStatus into s, which spares copies of it.
func (c *Call) ReadStatus(s *Status) {
	s.Source = StandardRank(int(*c.status.field(Library.Status.Source)))
	s.Tag = standardTag(int(*c.status.field(Library.Status.Tag)))
	s.raw = c.status
}

// GotStatus returns the status of OutStatus.
func (c *Call) GotStatus() (s Status) {
	c.ReadStatus(&s)
	return s
}

// GotWholeStatus is GotStatus where the error field is defined too.
func (c *Call) GotWholeStatus() Status {
	s := c.GotStatus()
	s.decodeError()
	return s
}

// WriteStatus undoes StatusAt.
func WriteStatus(address uintptr, s *Status) {
	raw := s.encode()
	copy(unsafe.Slice(PointerTo[byte](address), Library.Status.Size), raw.bytes())
}
