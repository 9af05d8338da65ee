package libmpi

import (
	"weak"

	"github.com/mpigen/mpigen/libmpi/tokens"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// closures finds users' handlers by the library's handle, also after they are freed:
// the objects that other code makes inherit them without Go's knowledge.
var closures tokens.Table[weak.Pointer[errhandler]]

var (
	// errorCallbacks has the C entry of the handlers of each kind of object.
	errorCallbacks [MaxKinds]Callback
	// onCommFatal stands in for the predefined handlers that do not return.
	onCommFatal Callback
)

func init() {
	serve := func(k Kind, fatal bool) Callback {
		return NewCallback(func(caller *Frame, args *CallbackArgs) error {
			noticeError(caller, k, args, fatal)
			return nil
		})
	}
	onCommFatal = serve(KindComm, true)
	for _, k := range raisers {
		errorCallbacks[k] = serve(k, k != KindComm)
	}
}

// noticeError is called by the library, with pointers to the object and the code.
// fatal says what becomes of other code's error if no closure is found for it.
func noticeError(caller *Frame, k Kind, args *CallbackArgs, fatal bool) {
	code, raw := *PointerTo[int32](args[1]), uintptr(*PointerTo[int32](args[0]))
	if !k.Narrow() {
		raw = *PointerTo[uintptr](args[0])
	}
	on := Lookup(k, raw)
	if raw == k.Null() {
		on = kinds[k].fallback
	}
	if caller != nil {
		caller.Noted = code
		recognizeHandler(on)
		return
	}
	if on == nil && raw != k.Null() && !fatal && !workaround.HandlerHoldsLock.On() {
		on = NewObject(k, raw, Borrowed)
		defer Retire(on)
		if DescribeObject(on) == nil && As[Scope](on).adoptHandler() == nil {
			on.SetState(uint32(k))
		}
	} else if on != nil && !fatal && !workaround.HandlerHoldsLock.On() && As[Scope](on).currentHandler().run == nil {
		_ = As[Scope](on).adoptHandler() // other code has installed a closure
	}
	recognizeHandler(on)
	err := LibraryError("a call from C or Fortran", int(code))
	if on != nil && As[Scope](on).currentHandler().run != nil {
		As[Scope](on).currentHandler().run(on, err)
	} else if fatal {
		abortJob(commWorld, err.String())
	}
}

// recognizeHandler is for an object whose handler has called Go. If that passed
// for other code's, it is a closure whose handle the user has freed.
func recognizeHandler(o *Object) {
	if o == nil {
		return
	}
	if h := As[Scope](o).currentHandler(); h.Origin == Borrowed {
		closure, _ := closures.Get(h.Raw)
		if own := closure.Value(); own != nil {
			As[Scope](o).handler.Store(own)
		}
	}
}
