package libmpi

// #cgo CFLAGS: -O2 -ftls-model=initial-exec
// #include "boundary.h"
import "C"

import "unsafe"

// A Frame is what C sees of a call. It holds no Go pointers.
type Frame struct {
	Fn             uintptr
	Arg            [MaxParams]uintptr
	narrow         uintptr
	Result         uintptr
	Noted          int32
	CallbackFailed int32

	// Cell is the storage behind arguments that are passed by reference.
	Cell   [MaxParams]Cell
	status rawStatus
	inline [inlineWords]int64
}

// MaxParams is the most parameters that a procedure can have.
const MaxParams = 16

// The head of frame must be laid out as mpigen_frame.
var _ = [1]struct{}{}[unsafe.Offsetof(Frame{}.Cell)-C.sizeof_mpigen_frame]

// Cross calls the library with the arguments as they are.
func (c *Call) Cross() {
	if packedStack {
		c.narrow = narrowParamsOf(c.Fn)
	}
	C.mpigen_invoke((*C.mpigen_frame)(unsafe.Pointer(c.Frame)),
		(*C.char)(c.lent[0]), (*C.char)(c.lent[1]), (*C.char)(c.lent[2]))
}

func crossForSeconds(fn uintptr) float64 { return float64(C.mpigen_seconds(C.word(fn))) }

func crossToAbort(fn, comm uintptr, code int) {
	C.mpigen_abort(C.word(fn), C.word(comm), C.int(code))
}

// TakeTurns makes every call hold one lock, for a library below THREAD_MULTIPLE.
func TakeTurns() { C.mpigen_take_turns = 1 }

func takesTurns() bool { return C.mpigen_take_turns != 0 }

// Entry returns the address of the C function that stands for the callback.
func (which Callback) Entry() uintptr { return uintptr(C.mpigen_callback(C.int(which))) }

//export mpigenDispatch
func mpigenDispatch(caller *C.mpigen_frame, which C.int, arg *C.word) C.int {
	return C.int(dispatch((*Frame)(unsafe.Pointer(caller)), Callback(which), (*CallbackArgs)(unsafe.Pointer(arg))))
}

// PointerTo turns an address that the library gave us into a pointer.
func PointerTo[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
