package libmpi

import "weak"

// ErrorCallback passes the C entry of error handlers for objects of kind k.
func (c *Call) ErrorCallback(i int, k Kind, present bool) {
	c.Function(present)
	c.arg[i] = k.errorCallback().entry()
}

// GotNewErrhandler reads a new error handler and gives it its closure.
func GotNewErrhandler[H AnyHandle](c *Call, i int, k Kind, run func(H, error)) Handle {
	h := as[errhandler](newObject(KindErrhandler, c.gotRaw(i, KindErrhandler), owned))
	h.serves = k
	h.run = func(on *Object, err *Error) {
		if on.kind != k || on == &nullFile.Object {
			on = nil
		}
		run(H{on}, err)
	}
	h.refs.Store(1)
	closures.put(h.raw, weak.Make(h))
	publish(&h.Object)
	return Handle{&h.Object}
}

// Errhandler passes the handler for an object of kind k that the call makes. It
// also gets the call's own error. Null means the default.
func (c *Call) Errhandler(i int, k Kind, h Handle) {
	if h.obj == nil {
		h.obj = &errorsReturn.Object
	}
	c.untidy, c.handler = true, c.passErrhandler(i, k, h)
}

func (c *Call) passErrhandler(i int, k Kind, h Handle) *errhandler {
	o := c.usable(KindErrhandler, h)
	if o == nil || c.err != nil {
		return nil
	}
	handler := as[errhandler](o)
	if handler.serves != 0 && handler.serves != k {
		c.Fail(ErrErrhandler, "a handler for a %s cannot serve a %s", kinds[handler.serves].noun, kinds[k].noun)
		return nil
	}
	raw, err := handler.native(k)
	c.failWith(err)
	c.arg[i] = raw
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
func (c *Call) BlameNullFile() { c.on = &nullFile.Object }

// InvokeSetErrhandler passes h as argument i and makes it the handler of the call's object.
func (c *Call) InvokeSetErrhandler(i int, h Handle) bool {
	if c.err != nil {
		return false
	}
	handler := c.passErrhandler(i, c.on.kind, h)
	if !c.Invoke() {
		return false
	}
	as[scope](c.on).handler.Store(handler)
	return true
}

// GotErrhandler reads the handler of the call's object.
func (c *Call) GotErrhandler(i int) Handle {
	raw, h := c.gotRaw(i, KindErrhandler), as[scope](c.on).currentHandler()
	if h == errorsReturnToGo {
		h = errorsReturn
	}
	switch {
	case h.origin == permanent:
		c.failWith(askByRef(&procErrhandlerFree, raw))
	case h.raw != raw:
		// Other code has changed the handler.
		return c.own(KindErrhandler, raw)
	case h.refs.Add(1) == 1:
		publish(&h.Object)
	}
	return Handle{&h.Object}
}

// InvokeCallErrhandler is Invoke for the procedures that only run a handler.
func (c *Call) InvokeCallErrhandler(i int) bool {
	if c.err != nil {
		return false
	}
	// What the library returns here is no failure of the call, and differs between them.
	c.cross()
	c.noted = 0
	c.untidy, c.announced = true, libraryError(c.proc.Name, int(int32(c.arg[i])))
	return true
}
