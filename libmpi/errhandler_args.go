package libmpi

import (
	"weak"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// ErrorCallback passes the C entry of error handlers for objects of kind k.
func (c *Call) ErrorCallback(i int, k Kind, present bool) {
	c.Function(present)
	c.Arg[i] = errorCallbacks[k].Entry()
}

// GotNewErrhandler reads a new error handler and gives it its closure.
func GotNewErrhandler[H AnyHandle](c *Call, i int, k Kind, run func(H, error)) Handle {
	h := As[errhandler](NewObject(KindErrhandler, c.GotRaw(i, KindErrhandler), Owned))
	h.serves = k
	h.run = func(on *Object, err *errs.Error) {
		if on.Kind != k || on == &nullFile.Object {
			on = nil
		}
		run(H{on}, err.Err())
	}
	h.refs.Store(1)
	closures.Put(h.Raw, weak.Make(h))
	Publish(&h.Object)
	return Handle{&h.Object}
}

// Errhandler passes the handler for an object of kind k that the call makes. It
// also gets the call's own error. Null means the default.
func (c *Call) Errhandler(i int, k Kind, h Handle) {
	if h.obj == nil {
		h.obj = &errorsReturn.Object
	}
	c.needsCleanup, c.handler = true, c.passErrhandler(i, k, h)
}

func (c *Call) passErrhandler(i int, k Kind, h Handle) *errhandler {
	o := c.Usable(KindErrhandler, h)
	if o == nil || c.Err != nil {
		return nil
	}
	handler := As[errhandler](o)
	if handler.serves != 0 && handler.serves != k {
		c.Fail(errs.ErrErrhandler, "a handler for a %s cannot serve a %s", handler.serves.Noun(), k.Noun())
		return nil
	}
	raw, err := handler.native(k)
	c.FailWith(err)
	c.Arg[i] = raw
	return handler
}

// OnOrNullFile is On for the procedures that accept the null file, to reach the default handler.
func (c *Call) OnOrNullFile(i int, h Handle) {
	if h.obj == nil {
		h.obj = &nullFile.Object
	}
	c.On(i, KindFile, h)
}

// BlameNullFile sends the error of a call that has no file to the files' default handler.
func (c *Call) BlameNullFile() { c.Subject = &nullFile.Object }

// InvokeSetErrhandler passes h as argument i and makes it the handler of the call's object.
func (c *Call) InvokeSetErrhandler(i int, h Handle) bool {
	if c.Err != nil {
		return false
	}
	handler := c.passErrhandler(i, c.Subject.Kind, h)
	if !c.Invoke() {
		return false
	}
	As[Scope](c.Subject).handler.Store(handler)
	return true
}

// GotErrhandler reads the handler of the call's object.
func (c *Call) GotErrhandler(i int) Handle {
	raw, h := c.GotRaw(i, KindErrhandler), As[Scope](c.Subject).currentHandler()
	if h == errorsReturnToGo {
		h = errorsReturn
	}
	switch {
	case h.Origin == Permanent:
		c.FailWith(AskByRef(&std.ErrhandlerFree, raw))
	case h.Raw != raw:
		// Other code has changed the handler.
		return c.Own(KindErrhandler, raw)
	case h.refs.Add(1) == 1:
		Publish(&h.Object)
	}
	return Handle{&h.Object}
}

// InvokeCallErrhandler is Invoke for the procedures that only run a handler.
func (c *Call) InvokeCallErrhandler(i int) bool {
	if c.Err != nil {
		return false
	}
	// What the library returns here is no failure of the call, and differs between them.
	c.Cross()
	c.Noted = 0
	c.needsCleanup, c.announced = true, LibraryError(c.Proc.Name, int(int32(c.Arg[i])))
	return true
}
