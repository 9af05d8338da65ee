package libmpi

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"unsafe"
)

// A callback is one of the C entries in boundary.c.
type callback int

const (
	onCommError callback = iota
	onWinError
	onFileError
	onSessionError
	onCopyAttr
	onDeleteAttr
	onReduce
	onQueryRequest
	onFreeRequest
	onCancelRequest
	onReadData
	onWriteData
	onFileExtent
	onFinalize
	onEvent
	onEventFree
	onEventDropped
	// onCommFatal stands in for the predefined handlers that do not return.
	onCommFatal
)

// callbackArgs are the C arguments of a callback. The upper half of an int is undefined.
type callbackArgs [6]uintptr

func (a *callbackArgs) int(i int) int { return int(int32(a[i])) }

// callbacks is filled by init functions, which keeps each beside its subject.
var callbacks [18]func(caller *frame, args *callbackArgs) error

// dispatch runs a callback for the library, and returns an error code.
func dispatch(caller *frame, which callback, args *callbackArgs) (code int) {
	return guard(caller, func() error { return callbacks[which](caller, args) })
}

// guard turns the error or panic of run into a code. The failure itself is left
// for the Go call that this thread is inside.
func guard(caller *frame, run func() error) (code int) {
	defer func() {
		if value := recover(); value != nil {
			panicked := &callbackPanic{value, debug.Stack()}
			if caller == nil {
				die(commWorld, panicked.String())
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

func leaveFailure(caller *frame, failure callbackFailure) (code int) {
	if caller != nil && (caller.failed == 0 || failure.panicked != nil) {
		caller.failed = 1
		failures.Store(unsafe.Pointer(caller), failure)
	}
	code, _ = CodeOf(failure.err).native()
	return code
}

func (c *Call) takeCallbackFailure() {
	c.failed = 0
	stored, _ := failures.LoadAndDelete(unsafe.Pointer(c.frame))
	failure := stored.(callbackFailure)
	code := CodeOf(failure.err)
	c.err = newError(c.proc.Name, classOf(code), "%v", failure.err)
	c.err.Code, c.err.cause, c.panicked = code, failure.err, failure.panicked
}

// handleFor runs use with the handle of an object that a callback is about. One
// that Go has never seen is valid for that time only.
func handleFor(k Kind, raw uintptr, use func(Handle) error) error {
	raw = k.trim(raw)
	if o := lookup(k, raw); o != nil || raw == kinds[k].null {
		return use(Handle{o})
	}
	o := newObject(k, raw, borrowed)
	defer retire(o)
	// A datatype's attributes are deleted when it is no longer fit to be asked.
	if k == KindDatatype || describe(o) != nil {
		o.store(freed)
	} else {
		o.store(uint32(k))
	}
	return use(Handle{o})
}

// Function refuses a callback that is missing.
func (c *Call) Function(present bool) {
	if !present {
		c.Fail(ErrArg, "the function is nil")
	}
}
