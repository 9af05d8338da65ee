package libmpi

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
)

// A Callback is one of the C entries in boundary.c.
type Callback int

// CallbackArgs are the C arguments of a callback. The upper half of an int is undefined.
type CallbackArgs [6]uintptr

// Int reads an argument that is a C int.
func (a *CallbackArgs) Int(i int) int { return int(int32(a[i])) }

// callbacks has a place for each entry.
var (
	callbacks     [24]func(caller *Frame, args *CallbackArgs) error
	callbacksUsed Callback
)

// NewCallback gives serve a C entry of its own, as a package is initialized. The caller is
// the Go call that the thread is inside, or nil where C or Fortran called the library.
func NewCallback(serve func(caller *Frame, args *CallbackArgs) error) Callback {
	callbacks[callbacksUsed] = serve
	callbacksUsed++
	return callbacksUsed - 1
}

// dispatch runs a callback for the library, and returns an error code.
func dispatch(caller *Frame, which Callback, args *CallbackArgs) (code int) {
	return Guard(caller, func() error { return callbacks[which](caller, args) })
}

// Guard turns the error or panic of run into a code. The failure itself is left
// for the Go call that this thread is inside.
func Guard(caller *Frame, run func() error) (code int) {
	defer func() {
		if value := recover(); value != nil {
			panicked := &callbackPanic{value, debug.Stack()}
			if caller == nil {
				abortJob(commWorld, panicked.String())
			}
			code = leaveFailure(caller, callbackFailure{errors.New("a callback panicked"), panicked})
		}
	}()
	if err := run(); err != nil {
		return leaveFailure(caller, callbackFailure{err: err})
	}
	return 0
}

type callbackFailure struct {
	err      error
	panicked *callbackPanic
}

// A callbackPanic is carried past the library's frames to go on in the caller.
type callbackPanic struct {
	value any
	stack []byte
}

func (p *callbackPanic) String() string {
	return fmt.Sprintf("panic in a callback: %v\n\n%s", p.value, p.stack)
}

// lastPanic lets Main show where a resumed panic began.
var lastPanic struct {
	sync.Mutex
	*callbackPanic
}

func (p *callbackPanic) resume() {
	lastPanic.Lock()
	lastPanic.callbackPanic = p
	lastPanic.Unlock()
	panic(p.value)
}

// failures holds the first failure of a callback under each call.
var failures sync.Map // of unsafe.Pointer to callbackFailure

func leaveFailure(caller *Frame, failure callbackFailure) (code int) {
	if caller != nil && (caller.CallbackFailed == 0 || failure.panicked != nil) {
		caller.CallbackFailed = 1
		failures.Store(unsafe.Pointer(caller), failure)
	}
	code, _ = NativeCode(errs.CodeOf(failure.err))
	return code
}

func (c *Call) takeCallbackFailure() {
	c.CallbackFailed = 0
	stored, _ := failures.LoadAndDelete(unsafe.Pointer(c.Frame))
	failure := stored.(callbackFailure)
	code := errs.CodeOf(failure.err)
	c.Err = errs.New(c.Proc.Name, ClassOf(code), "%v", failure.err)
	c.Err.Code, c.Panicked = code, failure.panicked
	errs.SetCause(c.Err, failure.err)
}

// HandleFor runs use with the handle of an object that a callback is about. One
// that Go has never seen is valid for that time only.
func HandleFor(k Kind, raw uintptr, use func(Handle) error) error {
	raw = k.Trim(raw)
	if o := Lookup(k, raw); o != nil || raw == k.Null() {
		if o != nil && o.State() == Freeing {
			defer reopen(o)()
		}
		return use(Handle{o})
	}
	o := NewObject(k, raw, Borrowed)
	defer Retire(o)
	// A datatype's attributes are deleted when it is no longer fit to be asked.
	if k == KindDatatype || DescribeObject(o) != nil {
		o.SetState(Freed)
	} else {
		o.SetState(uint32(k))
	}
	return use(Handle{o})
}

// deleter is the goroutine that runs a delete callback, if calls take turns.
var deleter atomic.Uintptr

// reopen lets a delete callback use an object that is being freed, until done. If calls take turns, no other
// goroutine may: its call would get the turn only when the object was gone.
func reopen(o *Object) (done func()) {
	if takesTurns() {
		outer := deleter.Swap(caller.Current())
		return func() { deleter.Store(outer) }
	}
	reopened := o.SwapState(Freeing, uint32(o.Kind))
	return func() {
		if reopened && o.SwapState(uint32(o.Kind), Freeing) && guard != nil {
			guard.Vacate(o)
		}
	}
}

// Function refuses a callback that is missing.
func (c *Call) Function(present bool) {
	if !present {
		c.Fail(errs.ErrArg, "the function is nil")
	}
}

// EntryIf is the address of the entry, or null for a function that is not present.
func (which Callback) EntryIf(present bool) uintptr {
	if present {
		return which.Entry()
	}
	return 0
}
