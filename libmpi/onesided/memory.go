package onesided

import (
	"errors"
	"io"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

// A Memory is memory that the library allocated: by MPI_Alloc_mem, or for a window.
// Its methods fail once it has been freed. The zero Memory is empty.
type Memory struct {
	address uintptr
	size    int
	// owner is the window, or an object of no kind for an allocation.
	owner *libmpi.Object
}

// allocations is keyed by address, which is all that Fortran gives MPI_Free_mem.
var allocations tokens.Table[Memory]

func newOwner(state uint32) *libmpi.Object {
	o := libmpi.NewObject(0, 0, libmpi.Owned)
	o.SetState(state)
	return o
}

func retireMemory() {
	for _, m := range allocations.Clear() {
		m.owner.SetState(libmpi.Freed)
	}
}

var errFreedMemory = errs.New("Memory", errs.ErrBase, "the memory has been freed")

func (m Memory) bytes() ([]byte, error) {
	if m.owner != nil && m.owner.State() == libmpi.Freed {
		return nil, errFreedMemory.Err()
	}
	return unsafe.Slice(libmpi.PointerTo[byte](m.address), m.size), nil
}

// Len returns the size in bytes.
func (m Memory) Len() int { return m.size }

// Pointer returns the address, or nil once the memory has been freed.
func (m Memory) Pointer() unsafe.Pointer {
	bytes, _ := m.bytes()
	return unsafe.Pointer(unsafe.SliceData(bytes))
}

// ReadAt copies bytes out of the memory, as [io.ReaderAt] does.
func (m Memory) ReadAt(p []byte, offset int64) (n int, err error) {
	rest, err := m.from(offset)
	n = copy(p, rest)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// WriteAt copies bytes into the memory, as [io.WriterAt] does.
func (m Memory) WriteAt(p []byte, offset int64) (n int, err error) {
	rest, err := m.from(offset)
	n = copy(rest, p)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	return n, err
}

func (m Memory) from(offset int64) ([]byte, error) {
	bytes, err := m.bytes()
	if offset < 0 {
		return nil, errors.New("mpi: negative offset")
	}
	return bytes[min(offset, int64(len(bytes))):], err
}

// UnsafeSlice views m as elements of type T. The slice dangles once m is freed.
func UnsafeSlice[T any](m Memory) ([]T, error) {
	var zero T
	bytes, err := m.bytes()
	switch t := libmpi.TypeFor[T](); {
	case err != nil || len(bytes) == 0:
		return nil, err
	case t.Fault != nil || unsafe.Sizeof(zero) == 0 || m.address%unsafe.Alignof(zero) != 0:
		return nil, errs.New("UnsafeSlice", errs.ErrType, "this memory cannot hold elements of type %T", zero).Err()
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), len(bytes)/int(unsafe.Sizeof(zero))), nil
}

// maxAllocation is more than any address space, and less than what overflows a library's rounding.
const maxAllocation = libmpi.Unbounded - 1

// Allocation passes a size to allocate.
func Allocation(c *libmpi.Call, i, size int) {
	c.Size(i, size, errs.ErrSize)
	if size > maxAllocation {
		c.Fail(errs.ErrNoMem, "%d bytes are more than memory can hold", size)
	}
}

// GotAllocation reads the address of size bytes that the caller must free.
func GotAllocation(c *libmpi.Call, i, size int) Memory {
	if c.Cell[i] == 0 {
		return Memory{}
	}
	m := Memory{uintptr(c.Cell[i]), size, newOwner(libmpi.Claimed)}
	allocations.Put(m.address, m)
	return m
}

// GotWindowMemory reads the address of size bytes that belong to a window.
func GotWindowMemory(c *libmpi.Call, i, size int, window libmpi.Handle) Memory {
	if c.Cell[i] == 0 || size == 0 {
		return Memory{}
	}
	return Memory{uintptr(c.Cell[i]), size, window.Object()}
}

// AllocationAt returns the allocation that starts where b does, or else a freed one.
func AllocationAt(b libmpi.Buffer) Memory {
	m, ok := allocations.Get(uintptr(libmpi.AddressOf(b)))
	if !ok && libmpi.AddressOf(b) != nil {
		m.owner = newOwner(libmpi.Freed)
	}
	return m
}

// InvokeFreeMem passes an allocation, and is Invoke for MPI_Free_mem.
func InvokeFreeMem(c *libmpi.Call, i int, m Memory) bool {
	switch {
	case c.Err != nil:
	case m.owner == nil:
		return true
	case m.owner.Kind == libmpi.KindWin:
		c.Fail(errs.ErrBase, "a window's memory is freed with the window")
	case !m.owner.SwapState(libmpi.Claimed, libmpi.Freed):
		c.Fail(errs.ErrBase, "the memory has been freed, or did not come from MPI_Alloc_mem")
	default:
		allocations.Drop(m.address)
	}
	c.Arg[i] = m.address
	return c.Invoke()
}

// Shared refuses a window whose memory cannot be queried.
func Shared(c *libmpi.Call) {
	if w := subject(c); w != nil && w.flavor == std.WinFlavorDynamic {
		c.Fail(errs.ErrRmaFlavor, "a dynamic window has no memory to query")
	}
}

func init() { libmpi.AtShutdown(retireMemory) }
