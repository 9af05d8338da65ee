package libmpi

import (
	"sync"
	"sync/atomic"
)

// Handlers run in Go, after the failed call has returned. That gives one
// behaviour on all libraries, also for errors that Go detects, and lets a handler
// panic. The library's own handler is MPI_ERRORS_RETURN or a C entry that only
// notes the code, unless other code made the failing call.
type errhandler struct {
	Object
	// serves is the kind of object that a user's handler was made for.
	serves Kind
	// run is nil for a handler that returns the error, or that is not Go's.
	run func(on *Object, err *Error)
	// refs counts the handles that the user has to free.
	refs atomic.Int32
}

var (
	errorsReturn = as[errhandler](predefined["MPI_ERRORS_RETURN"])
	errorsPanic  = as[errhandler](predefine(KindErrhandler, ErrorsPanicNumber))
	// errorsReturnToGo keeps errors fatal for the C or Fortran code that made an object.
	errorsReturnToGo = new(errhandler)

	// nullFile holds the handler that files start with, and that gets errors without a file.
	nullFile = &scope{Object: Object{kind: KindFile, state: uint32(KindFile), origin: permanent}}

	raisers               = []Kind{KindComm, KindWin, KindFile, KindSession}
	procsCreateErrhandler = procs("_create_errhandler", raisers...)
	procsSetErrhandler    = procs("_set_errhandler", raisers...)
	procsGetErrhandler    = procs("_get_errhandler", raisers...)
	procsCallErrhandler   = procs("_call_errhandler", raisers...)
	procErrhandlerFree    = Proc{Name: "MPI_Errhandler_free"}
)

// ErrorsPanicNumber is a number that the standard ABI reserves for handlers and does not use.
const ErrorsPanicNumber = 327

// ErrorsPanic returns the handler that panics with the error.
func ErrorsPanic() Handle { return Handle{&errorsPanic.Object} }

func init() {
	errorsPanic.run = func(_ *Object, err *Error) { panic(err) }
	as[errhandler](predefined["MPI_ERRORS_ARE_FATAL"]).run = func(_ *Object, err *Error) { die(commWorld, err.Error()) }
	as[errhandler](predefined["MPI_ERRORS_ABORT"]).run = func(on *Object, err *Error) {
		switch on.kind {
		case KindComm:
			die(as[comm](on), err.Error())
		case KindSession:
			die(commSelf, err.Error())
		default:
			die(commWorld, err.Error())
		}
	}
}

// raise passes err to handler or, if that is nil, to the handler that on answers to.
// crossed says that the library has seen the error.
func raise(on *Object, handler *errhandler, err *Error, crossed bool) {
	if on != nil && (on.kind == KindRequest || on.kind == KindMessage) {
		on = as[request](on).owner
	}
	if on == nil || on.kind > KindSession || !on.is(on.kind) {
		on = &commSelf.Object
	}
	if handler == nil {
		if !on.is(on.kind) {
			return
		}
		handler = as[scope](on).currentHandler()
	}
	if handler.run != nil {
		handler.run(on, err)
	} else if code, _ := err.Code.native(); handler.origin == borrowed && !crossed && on.is(on.kind) {
		_, _ = ask(procsCallErrhandler[on.kind], 0, on.raw, uintptr(code))
		if learnt := as[scope](on).currentHandler(); learnt != handler && learnt.run != nil {
			learnt.run(on, err)
		}
	}
}

func (s *scope) currentHandler() *errhandler {
	if h := s.handler.Load(); h != nil {
		return h
	}
	return errorsReturn
}

// notifiers are the library's handlers that stand in for the predefined ones.
var notifiers struct {
	sync.Mutex
	raw [kindCount]uintptr
}

// native returns what the library is given for h on objects of kind k.
func (h *errhandler) native(k Kind) (uintptr, error) {
	if h == errorsReturn || h.origin != permanent && h != errorsReturnToGo {
		return h.raw, nil
	}
	notifiers.Lock()
	defer notifiers.Unlock()
	if notifiers.raw[k] == 0 {
		entry := k.errorCallback()
		if k == KindComm {
			entry = onCommFatal
		}
		made, err := ask(procsCreateErrhandler[k], 1, entry.entry())
		if err != nil {
			return 0, err
		}
		notifiers.raw[k] = KindErrhandler.trim(uintptr(made[0]))
	}
	return notifiers.raw[k], nil
}

func freeNotifiers() {
	notifiers.Lock()
	defer notifiers.Unlock()
	for k, raw := range notifiers.raw {
		if raw != 0 {
			_ = askByRef(&procErrhandlerFree, raw)
			notifiers.raw[k] = 0
		}
	}
}

// install makes h the handler of s, in Go and in the library.
func (s *scope) install(h *errhandler) error {
	raw, err := h.native(s.kind)
	if err == nil {
		_, err = ask(procsSetErrhandler[s.kind], 0, s.raw, raw)
	}
	s.handler.Store(h)
	return err
}

// adoptHandler settles the handler of an object that other code made.
func (s *scope) adoptHandler() error {
	got, err := ask(procsGetErrhandler[s.kind], 1, s.raw)
	if err != nil {
		return err
	}
	raw := KindErrhandler.trim(uintptr(got[0]))
	defer askByRef(&procErrhandlerFree, raw) //nolint:errcheck // It is our own reference.
	notifiers.Lock()
	ours := raw == notifiers.raw[s.kind]
	notifiers.Unlock()
	switch known := lookup(KindErrhandler, raw); {
	case ours:
		s.handler.CompareAndSwap(nil, errorsReturnToGo)
	case known == nil:
		s.handler.Store(as[errhandler](newObject(KindErrhandler, raw, borrowed)))
	case known.origin == permanent && known != &errorsReturn.Object:
		return s.install(errorsReturnToGo)
	default:
		s.handler.Store(as[errhandler](known))
	}
	return nil
}

// handlerFor is the handler that a new object of kind k starts with.
func (c *Call) handlerFor(k Kind) *errhandler {
	switch {
	case c.handler != nil:
		return c.handler
	case k == KindFile:
		return nullFile.currentHandler()
	case k == KindComm && c.on.is(KindComm):
		return as[scope](c.on).currentHandler()
	}
	return errorsReturn
}

// countDefaultHandler takes the reference that older MPICH forgets when a new file
// inherits the default handler. It would free the handler while that is in use.
func countDefaultHandler(file *Object) {
	if isMPICH4() && nullFile.currentHandler() != errorsReturn {
		_, _ = ask(procsGetErrhandler[KindFile], 1, file.raw)
	}
}
