package libmpi

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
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
	run func(on *Object, err *errs.Error)
	// refs counts the handles that the user has to free.
	refs atomic.Int32
}

var (
	errorsReturn = As[errhandler](predefined["MPI_ERRORS_RETURN"])
	errorsPanic  = As[errhandler](predefine(KindErrhandler, ErrorsPanicNumber))
	// errorsReturnToGo keeps errors fatal for the C or Fortran code that made an object.
	errorsReturnToGo = new(errhandler)

	// nullFile holds the handler that files start with, and that gets errors without a file.
	nullFile = &Scope{Object: Object{Kind: KindFile, state: uint32(KindFile), Origin: Permanent}}

	raisers               = []Kind{KindComm, KindWin, KindFile, KindSession}
	procsCreateErrhandler = [MaxKinds]*proc.Proc{
		KindComm: &std.CommCreateErrhandler, KindWin: &std.WinCreateErrhandler, KindFile: &std.FileCreateErrhandler, KindSession: &std.SessionCreateErrhandler,
	}
	procsSetErrhandler = [MaxKinds]*proc.Proc{
		KindComm: &std.CommSetErrhandler, KindWin: &std.WinSetErrhandler, KindFile: &std.FileSetErrhandler, KindSession: &std.SessionSetErrhandler,
	}
	procsGetErrhandler = [MaxKinds]*proc.Proc{
		KindComm: &std.CommGetErrhandler, KindWin: &std.WinGetErrhandler, KindFile: &std.FileGetErrhandler, KindSession: &std.SessionGetErrhandler,
	}
	procsCallErrhandler = [MaxKinds]*proc.Proc{
		KindComm: &std.CommCallErrhandler, KindWin: &std.WinCallErrhandler, KindFile: &std.FileCallErrhandler, KindSession: &std.SessionCallErrhandler,
	}
)

// ErrorsPanicNumber is a number that the standard ABI reserves for handlers and does not use.
const ErrorsPanicNumber = 327

// ErrorsPanic returns the handler that panics with the error.
func ErrorsPanic() Handle { return Handle{&errorsPanic.Object} }

func init() {
	errorsPanic.run = func(_ *Object, err *errs.Error) { panic(err.Err()) }
	errorsAreFatal.run = func(_ *Object, err *errs.Error) { abortJob(commWorld, err.String()) }
	As[errhandler](predefined["MPI_ERRORS_ABORT"]).run = func(on *Object, err *errs.Error) {
		switch on.Kind {
		case KindComm:
			abortJob(As[Comm](on), err.String())
		case KindSession:
			abortJob(commSelf, err.String())
		default:
			abortJob(commWorld, err.String())
		}
	}
}

// raise passes err to handler or, if that is nil, to the handler that on answers to.
// crossed says that the library has seen the error.
func raise(on *Object, handler *errhandler, err *errs.Error, crossed bool) {
	if on != nil && on.Kind.has(hasOwner) {
		on = As[Request](on).Owner
	}
	if on == nil || !on.Kind.has(hasHandler) || !on.Is(on.Kind) {
		on = &commSelf.Object
	}
	if handler == nil {
		if !on.Is(on.Kind) {
			return
		}
		handler = As[Scope](on).currentHandler()
	}
	if handler.run != nil {
		handler.run(on, err)
	} else if code, _ := NativeCode(err.Code); handler.Origin == Borrowed && !crossed && on.Is(on.Kind) {
		_, _ = Ask(procsCallErrhandler[on.Kind], 0, on.Raw, uintptr(code))
		if learnt := As[Scope](on).currentHandler(); learnt != handler && learnt.run != nil {
			learnt.run(on, err)
		}
	}
}

func (s *Scope) currentHandler() *errhandler {
	if h := s.handler.Load(); h != nil {
		return h
	}
	return errorsReturn
}

// GoHandlesErrors reports whether an error on the call's communicator, or on the world, comes to no
// handler of C's. Then it does not matter that a library passes those of requests to the world's.
func (c *Call) GoHandlesErrors() bool {
	ours := func(o *Object) bool {
		return o.Is(KindComm) && o.Origin != Borrowed && As[Scope](o).currentHandler().Origin != Borrowed
	}
	return ours(c.Subject) && ours(&commWorld.Object)
}

// notifiers are the library's handlers that stand in for the predefined ones.
var notifiers struct {
	sync.Mutex
	raw [MaxKinds]uintptr
}

// native returns what the library is given for h on objects of kind k.
func (h *errhandler) native(k Kind) (uintptr, error) {
	if h == errorsReturn || h.Origin != Permanent && h != errorsReturnToGo {
		return h.Raw, nil
	}
	notifiers.Lock()
	defer notifiers.Unlock()
	if notifiers.raw[k] == 0 {
		entry := errorCallbacks[k]
		if k == KindComm {
			entry = onCommFatal
		}
		made, err := Ask(procsCreateErrhandler[k], 1, entry.Entry())
		if err != nil {
			return 0, err
		}
		notifiers.raw[k] = KindErrhandler.Trim(uintptr(made[0]))
	}
	return notifiers.raw[k], nil
}

func freeNotifiers() {
	notifiers.Lock()
	defer notifiers.Unlock()
	for k, raw := range notifiers.raw {
		if raw != 0 {
			_ = AskByRef(&std.ErrhandlerFree, raw)
			notifiers.raw[k] = 0
		}
	}
}

// Install makes h the handler of s, in Go and in the library.
func (s *Scope) Install(h *errhandler) error {
	raw, err := h.native(s.Kind)
	if err == nil {
		_, err = Ask(procsSetErrhandler[s.Kind], 0, s.Raw, raw)
	}
	s.handler.Store(h)
	return err
}

// adoptHandler settles the handler of an object that other code made.
func (s *Scope) adoptHandler() error {
	got, err := Ask(procsGetErrhandler[s.Kind], 1, s.Raw)
	if err != nil {
		return err
	}
	raw := KindErrhandler.Trim(uintptr(got[0]))
	defer AskByRef(&std.ErrhandlerFree, raw) //nolint:errcheck // It is our own reference.
	notifiers.Lock()
	ours := raw == notifiers.raw[s.Kind]
	notifiers.Unlock()
	switch known := Lookup(KindErrhandler, raw); {
	case ours:
		s.handler.CompareAndSwap(nil, errorsReturnToGo)
	case known == nil:
		s.handler.Store(As[errhandler](NewObject(KindErrhandler, raw, Borrowed)))
	case known.Origin == Permanent && known != &errorsReturn.Object:
		return s.Install(errorsReturnToGo)
	default:
		s.handler.Store(As[errhandler](known))
	}
	return nil
}

// HandlerFor is the handler that a new object of kind k starts with.
func (c *Call) HandlerFor(k Kind) *errhandler {
	switch {
	case c.handler != nil:
		return c.handler
	case k == KindFile:
		return nullFile.currentHandler()
	case k == KindComm && c.Subject != nil && c.Subject.Kind == KindComm:
		return As[Scope](c.Subject).currentHandler()
	case k == KindComm && Library.InitialErrhandler() != "": // the parent
		return initialHandler()
	case k != KindSession && fatalByDefault.Load():
		return errorsAreFatal
	}
	return errorsReturn
}

var (
	errorsAreFatal = As[errhandler](predefined["MPI_ERRORS_ARE_FATAL"])
	fatalByDefault atomic.Bool
)

// MakeErrorsFatal gives the world that Go has just started the standard's default handlers,
// unless the launcher has chosen one.
func MakeErrorsFatal() error {
	lifecycle.Lock()
	foreign := lifecycle.foreign
	lifecycle.Unlock()
	if foreign {
		return nil
	}
	fatalByDefault.Store(true)
	if Library.InitialErrhandler() != "" {
		return nil
	}
	return errors.Join(commWorld.Install(errorsAreFatal), commSelf.Install(errorsAreFatal))
}

// countDefaultHandler takes the reference that older MPICH forgets when a new file
// inherits the default handler. It would free the handler while that is in use.
func countDefaultHandler(file *Object) {
	if workaround.FileHandlerUncounted.On() && nullFile.currentHandler() != errorsReturn {
		_, _ = Ask(procsGetErrhandler[KindFile], 1, file.Raw)
	}
}
