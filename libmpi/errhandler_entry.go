package libmpi

import (
	"weak"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// closures finds users' handlers by the library's handle, also after they are freed:
// the objects that other code makes inherit them without Go's knowledge.
var closures tokens[weak.Pointer[errhandler]]

func (k Kind) errorCallback() callback { return onCommError + callback(k-KindComm) }

func init() {
	serve := func(which callback, k Kind, fatal bool) {
		callbacks[which] = func(caller *frame, args *callbackArgs) error {
			noticeError(caller, k, args, fatal)
			return nil
		}
	}
	serve(onCommFatal, KindComm, true)
	for _, k := range raisers {
		serve(k.errorCallback(), k, k != KindComm)
	}
}

// noticeError is called by the library, with pointers to the object and the code.
// fatal says what becomes of other code's error if no closure is found for it.
func noticeError(caller *frame, k Kind, args *callbackArgs, fatal bool) {
	code, raw := *foreign[int32](args[1]), uintptr(*foreign[int32](args[0]))
	if !kinds[k].narrow {
		raw = *foreign[uintptr](args[0])
	}
	on := lookup(k, raw)
	if raw == kinds[k].null {
		on = kinds[k].fallback
	}
	if caller != nil {
		caller.noted = code
		recognizeHandler(on)
		return
	}
	// Only Open MPI can be asked about an object from inside a handler; MPICH holds its lock.
	if on == nil && raw != kinds[k].null && !fatal && lib.Family == abi.OpenMPI {
		on = newObject(k, raw, borrowed)
		defer retire(on)
		if describe(on) == nil && as[scope](on).adoptHandler() == nil {
			on.store(uint32(k))
		}
	} else if on != nil && !fatal && lib.Family == abi.OpenMPI && as[scope](on).currentHandler().run == nil {
		_ = as[scope](on).adoptHandler() // other code has installed a closure
	}
	recognizeHandler(on)
	err := libraryError("a call from C or Fortran", int(code))
	if on != nil && as[scope](on).currentHandler().run != nil {
		as[scope](on).currentHandler().run(on, err)
	} else if fatal {
		die(commWorld, err.Error())
	}
}

// recognizeHandler is for an object whose handler has called Go. If that passed
// for other code's, it is a closure whose handle the user has freed.
func recognizeHandler(o *Object) {
	if o == nil {
		return
	}
	if h := as[scope](o).currentHandler(); h.origin == borrowed {
		closure, _ := closures.get(h.raw)
		if own := closure.Value(); own != nil {
			as[scope](o).handler.Store(own)
		}
	}
}
