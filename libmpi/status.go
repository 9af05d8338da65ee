package libmpi

import "unsafe"

// A Status describes a completed operation.
type Status struct {
	// The unused word gives Status the layout of a Fortran-style status, whose indices start at 1.
	_ int
	// Source and Tag are those of the message that was received.
	Source, Tag int
	// Error is set only by the procedures that complete several requests at once.
	Error Code
	// raw holds the count and whether the operation was cancelled, in the library's layout.
	raw rawStatus
}

// A rawStatus is large enough for the MPI_Status of any ABI.
type rawStatus [4]uint64

// AnyStatus is satisfied by the types that are defined from Status.
type AnyStatus interface {
	~struct {
		_           int
		Source, Tag int
		Error       Code
		raw         rawStatus
	}
}

// Statuses views a slice of typed statuses as plain ones.
func Statuses[S AnyStatus](statuses []S) []Status { return *(*[]Status)(unsafe.Pointer(&statuses)) }

func (r *rawStatus) field(offset int) *int32 { return (*int32)(unsafe.Add(unsafe.Pointer(r), offset)) }

// decode sets the exported fields from raw. The library's Error is mostly undefined.
func (s *Status) decode() {
	s.Source = standardRank(int(*s.raw.field(lib.Status.Source)))
	s.Tag = standardTag(int(*s.raw.field(lib.Status.Tag)))
}

func (s *Status) decodeError() { s.Error = standardCode(int(*s.raw.field(lib.Status.Error))) }

func (s *Status) encode() rawStatus {
	raw := s.raw
	code, _ := s.Error.native()
	*raw.field(lib.Status.Source) = int32(nativeRank(s.Source))
	*raw.field(lib.Status.Tag) = int32(nativeTag(s.Tag))
	*raw.field(lib.Status.Error) = int32(code)
	return raw
}

// readStatus copies a status of the library's size.
func readStatus(address uintptr) (s Status) {
	copy(s.raw.bytes(), unsafe.Slice(foreign[byte](address), lib.Status.Size))
	s.decode()
	return s
}

func (r *rawStatus) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(r)), lib.Status.Size) }

// OutStatus passes storage for a status.
func (c *Call) OutStatus(i int) {
	c.status = rawStatus{}
	c.arg[i] = uintptr(unsafe.Pointer(&c.status))
}

// Status passes a status by reference.
func (c *Call) Status(i int, s *Status) {
	if c.OutStatus(i); s == nil {
		c.Fail(ErrArg, "the status is nil")
	} else if c.err == nil {
		c.status = s.encode()
	}
}

// ReadStatus reads the status of OutStatus into s, which spares copies of it.
func (c *Call) ReadStatus(s *Status) {
	s.Source = standardRank(int(*c.status.field(lib.Status.Source)))
	s.Tag = standardTag(int(*c.status.field(lib.Status.Tag)))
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

// A FortranStatus is a status as the library's own Fortran bindings lay it out.
type FortranStatus [8]int32

// FortranStatus passes a status of the library's Fortran bindings, or storage for one.
func (c *Call) FortranStatus(i int, s FortranStatus) { array[FortranStatus](c, i, 1)[0] = s }

// GotFortranStatus reads the status of FortranStatus.
func (c *Call) GotFortranStatus(i int) FortranStatus { return arrayAt[FortranStatus](c, i, 1)[0] }
