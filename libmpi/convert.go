package libmpi

import (
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// BeginConversion begins a conversion that errors know by the given name.
func BeginConversion(name string) *Call {
	named := &proc.Proc{Name: name}
	c := Begin(&std.CommRank) // any procedure will do that every library has, and that needs MPI to run
	if c.Err != nil {
		c.Err.Procedure = name
	}
	c.Proc = named
	return c
}

// Exported passes a handle that is on its way to other languages as argument 0.
func (c *Call) Exported(k Kind, h Handle) {
	if h.obj != nil && h.obj.State() == Completed {
		h = Handle{}
	}
	c.HandleOrNull(0, k, h)
	if c.Err == nil && k == KindErrhandler && h.obj != nil && predefinedNames[h.obj] == "" && h.obj.Origin == Permanent {
		c.Fail(errs.ErrErrhandler, "this error handler exists only in Go")
	}
	if hook := kinds[k].hooks.Export; hook != nil && c.Err == nil && h.obj != nil && h.obj.Origin != Permanent {
		hook(h.obj)
	}
	if observer != nil && c.Err == nil && h.obj != nil {
		observer.Exported(h.obj)
	}
}

// Borrow finds or makes the object for a handle that other code made.
func (c *Call) Borrow(k Kind, raw uintptr) Handle {
	raw = k.Trim(raw)
	if c.Err != nil || raw == k.Null() {
		return Handle{}
	}
	if raw == 0 && !k.has(isKey) {
		c.Fail(k.Class(), "that is not the handle of a %s", k.Noun())
		return Handle{}
	}
	known := Lookup(k, raw)
	if known != nil && known.Origin != Borrowed {
		return Handle{known}
	}
	o := known
	if o == nil {
		o = NewObject(k, raw, Borrowed)
	}
	// Other code may have freed the object, and the library reused its handle.
	c.FailWith(DescribeObject(o))
	if c.Err != nil {
		return Handle{}
	}
	switch {
	case k.has(hasHandler):
		c.FailWith(As[Scope](o).adoptHandler())
	case k.has(hasOwner):
		As[Request](o).Flavor = Cancellable | FromElsewhere
		o.SetState(uint32(k))
		return Handle{o}
	}
	if known == nil {
		Publish(o)
	}
	return Handle{o}
}
