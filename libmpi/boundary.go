package libmpi

// #cgo CFLAGS: -O2 -ftls-model=initial-exec
// #include "boundary.h"
import "C"

import "unsafe"

// A frame is what C sees of a call. It holds no Go pointers.
type frame struct {
	fn     uintptr
	arg    [MaxParams]uintptr
	result uintptr
	noted  int32
	failed int32

	// cell is the storage behind arguments that are passed by reference.
	cell   [MaxParams]cell
	status rawStatus
	inline [inlineWords]int64
}

// MaxParams is the most parameters that a procedure can have.
const MaxParams = 16

// The head of frame must be laid out as mpigen_frame.
var _ = [1]struct{}{}[unsafe.Offsetof(frame{}.cell)-C.sizeof_mpigen_frame]

func (c *Call) cross() {
	C.mpigen_invoke((*C.mpigen_frame)(unsafe.Pointer(c.frame)),
		(*C.char)(c.lent[0]), (*C.char)(c.lent[1]), (*C.char)(c.lent[2]))
}

func crossForSeconds(fn uintptr) float64 { return float64(C.mpigen_seconds(C.word(fn))) }

func crossToAbort(fn, comm uintptr, code int) {
	C.mpigen_abort(C.word(fn), C.word(comm), C.int(code))
}

// takeTurns makes every call hold one lock, for a library below THREAD_MULTIPLE.
func takeTurns() { C.mpigen_take_turns = 1 }

func (which callback) entry() uintptr { return uintptr(C.mpigen_callback(C.int(which))) }

//export mpigenDispatch
func mpigenDispatch(caller *C.mpigen_frame, which C.int, arg *C.word) C.int {
	return C.int(dispatch((*frame)(unsafe.Pointer(caller)), callback(which), (*callbackArgs)(unsafe.Pointer(arg))))
}

// foreign turns an address that the library gave us into a pointer.
func foreign[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
