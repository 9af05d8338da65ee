package reduction

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

// C gives a user's function no argument of its own to say which closure is meant.
// So each operation reduces under private aliases of the datatypes that it is used
// with, and the one C entry finds the closure by the datatype that it is handed.
type alias struct {
	raw uintptr
	of  *libmpi.Datatype
	op  *op
	// fits says that the closure's elements suit the datatype.
	fits bool
	// refs counts the calls and requests that use it, and one more until its operation or datatype is freed.
	refs atomic.Int32
	// unref is the method release, bound once so that a call need not allocate it.
	unref func()
}

// aliases is keyed by the library's handle.
var aliases tokens.Table[*alias]

// byType lists the aliases of each datatype. Its lock also guards changes to those of each operation.
var byType = struct {
	sync.Mutex
	aliases map[*libmpi.Datatype][]*alias
}{aliases: map[*libmpi.Datatype][]*alias{}}

// latestAlias spares the table for a run of reductions with one operation.
var latestAlias atomic.Pointer[alias]

func aliasNamed(raw uintptr) *alias {
	a := latestAlias.Load()
	if a == nil || a.raw != raw {
		a, _ = aliases.Get(raw)
		latestAlias.Store(a)
	}
	return a
}

// passAlias passes the operation's own datatype for t, if the operation was made in Go.
func passAlias(c *libmpi.Call, i int, object *libmpi.Object, t *libmpi.Datatype, count int) {
	if object.Origin != libmpi.Owned || libmpi.As[op](object).apply == nil {
		return
	}
	o := libmpi.As[op](object)
	a := o.retainAlias(t)
	if a == nil {
		a = newAlias(c, o, t)
	}
	if a == nil {
		return
	}
	c.Pins.HoldUntil(a.unref)
	if count > 0 {
		c.Arg[i] = a.raw
	}
	if count > 0 && !a.fits {
		c.Fail(errs.ErrType, "the operation works on elements of type %v, and the buffer holds others", o.element)
	}
}

func (o *op) retainAlias(t *libmpi.Datatype) *alias {
	for _, a := range *o.aliases.Load() {
		for refs := a.refs.Load(); a.of == t && refs > 0; refs = a.refs.Load() {
			if a.refs.CompareAndSwap(refs, refs+1) {
				return a
			}
		}
	}
	return nil
}

// newAlias returns one that the call has retained.
func newAlias(c *libmpi.Call, o *op, t *libmpi.Datatype) *alias {
	a := &alias{of: t, op: o, fits: o.fits(c, t)}
	a.raw = c.Compose([]libmpi.Part{{Count: 1, Type: t}}, 0, t.Extent)
	if c.Err != nil {
		return nil
	}
	a.unref = a.release
	a.refs.Store(2)
	o.refs.Add(1)
	aliases.Put(a.raw, a)
	byType.Lock()
	defer byType.Unlock()
	byType.aliases[t] = append(byType.aliases[t], a)
	o.aliases.Store(new(append(slices.Clone(*o.aliases.Load()), a)))
	return a
}

// fits reports whether the closure can see elements of t as its own.
func (o *op) fits(c *libmpi.Call, t *libmpi.Datatype) bool {
	element := c.CommittedType(libmpi.TypeOfGo(o.element))
	switch {
	case element == nil, t.Extent <= 0 && t.Size > 0, t.Map().Gapless() && t.Extent%int(o.element.Size()) != 0:
		return false
	case o.strict == nil:
		return true
	case t.Origin == libmpi.Permanent:
		return consistsOf(t, element)
	}
	return element.Map().Kinds.Hold(t.Map().Kinds)
}

// consistsOf reports whether t is an element type, or a run of it.
func consistsOf(t, element *libmpi.Datatype) bool {
	if t.GoType != nil && t.GoType.Kind() == reflect.Array && consistsOf(libmpi.TypeOfGo(t.GoType.Elem()), element) {
		return true
	}
	return libmpi.Alike(t, element) || t.Map() != nil && t.Gapless() && libmpi.Alike(t.Basic, element)
}

func (a *alias) release() {
	if a.refs.Add(-1) != 0 {
		return
	}
	aliases.Drop(a.raw)
	latestAlias.CompareAndSwap(a, nil)
	if phase.In(proc.Running) {
		_ = libmpi.AskByRef(&std.TypeFree, a.raw)
	}
	a.op.release()
}

func dropAliasesOfOp(object *libmpi.Object) {
	if o := libmpi.As[op](object); o.apply != nil {
		dropAliases(func() []*alias { return *o.aliases.Load() })
	}
}

// dropAliasesOfType comes before the library frees a datatype. An alias would keep it alive,
// and the delete callbacks of its attributes would not run.
func dropAliasesOfType(t *libmpi.Object) {
	dropAliases(func() []*alias { return byType.aliases[libmpi.As[libmpi.Datatype](t)] })
}

func dropAliases(list func() []*alias) {
	byType.Lock()
	dropped := slices.Clone(list())
	for _, a := range dropped {
		isIt := func(other *alias) bool { return other == a }
		a.op.aliases.Store(new(slices.DeleteFunc(slices.Clone(*a.op.aliases.Load()), isIt)))
		byType.aliases[a.of] = slices.DeleteFunc(byType.aliases[a.of], isIt)
		if len(byType.aliases[a.of]) == 0 {
			delete(byType.aliases, a.of)
		}
	}
	byType.Unlock()
	for _, a := range dropped {
		a.release()
	}
}
