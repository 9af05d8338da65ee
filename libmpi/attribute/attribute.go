package attribute

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/tokens"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A RawAttr is an attribute as C sees it: one address-sized integer. An attribute
// that C or Fortran set is read as one, and one that is set is stored as it is.
type RawAttr int

// An entry is a Go value that the library holds a token for.
type entry struct {
	key   *keyval
	value any
}

var attributes tokens.Table[entry]

// lend returns the word that the library stores for a value.
func (k *keyval) lend(value any) uintptr {
	k.uses.Add(1)
	if raw, ok := value.(RawAttr); ok {
		return uintptr(raw)
	}
	return attributes.Add(entry{k, value})
}

// reclaim undoes lend.
func (k *keyval) reclaim(word uintptr) {
	if a, ok := attributes.Get(word); ok && a.key == k {
		attributes.Drop(word)
	}
	k.release()
}

func (k *keyval) valueOf(word uintptr) any {
	if word&tokens.Tag == tokens.Tag {
		if a, ok := attributes.Get(word); ok && a.key == k {
			return a.value
		}
	}
	return RawAttr(word)
}

func ownKey(c *libmpi.Call, i int, k libmpi.Kind, h libmpi.Handle) *keyval {
	c.Handle(i, k, h)
	if c.Err == nil && h.Object().Origin == libmpi.Permanent {
		c.Fail(errs.ErrKeyval, "a predefined attribute cannot be changed")
	}
	if c.Err != nil {
		return nil
	}
	return libmpi.As[keyval](h.Object())
}

// InvokeSetAttr passes a key of kind k and a value, and is Invoke.
func InvokeSetAttr(c *libmpi.Call, i int, k libmpi.Kind, h libmpi.Handle, value any) bool {
	key := ownKey(c, i, k, h)
	if key == nil {
		return false
	}
	if _, raw := value.(RawAttr); key.token == 0 && !raw {
		c.Fail(errs.ErrKeyval, "a key that C or Fortran made can hold only a RawAttr")
		return false
	}
	c.Arg[i+1] = key.lend(value)
	if !c.Invoke() {
		key.reclaim(c.Arg[i+1])
	}
	return c.Err == nil
}

// InvokeDeleteAttr passes a key of kind k, and is Invoke. To delete an attribute
// that is not set succeeds.
func InvokeDeleteAttr(c *libmpi.Call, i int, k libmpi.Kind, h libmpi.Handle) bool {
	if key := ownKey(c, i, k, h); key != nil && workaround.DeleteUnsetFails.On() {
		if _, found := libmpi.RawAttr(c.Subject, key.Raw); !found {
			return true
		}
	}
	return c.Invoke()
}

// GotAttr reads an attribute and the flag after it. A predefined attribute is a
// pointer in C, and is decoded by its key, with the types given for enumerations.
func GotAttr[Flavor, Model ~int](c *libmpi.Call, i int, h libmpi.Handle) any {
	if !c.GotBool(i + 1) {
		return nil
	}
	word := uintptr(c.Cell[i])
	if h.Object().Origin != libmpi.Permanent {
		return libmpi.As[keyval](h.Object()).valueOf(word)
	}
	name := libmpi.PredefinedName(h.Object())
	if c.Subject.Kind == libmpi.KindWin && libmpi.As[libmpi.Scope](c.Subject).Attributes[name] != nil {
		return libmpi.As[libmpi.Scope](c.Subject).Attributes[name]
	}
	switch name {
	case "MPI_WIN_BASE":
		return unsafe.Pointer(libmpi.PointerTo[byte](word))
	case "MPI_WIN_SIZE":
		return *libmpi.PointerTo[int](word)
	}
	switch value := int(*libmpi.PointerTo[int32](word)); name {
	case "MPI_WIN_CREATE_FLAVOR":
		return Flavor(enums.WinFlavor.ToStandard(value))
	case "MPI_WIN_MODEL":
		return Model(enums.MemoryModel.ToStandard(value))
	case "MPI_HOST", "MPI_IO":
		return libmpi.StandardRank(value)
	case "MPI_WTIME_IS_GLOBAL":
		return value != 0
	case "MPI_LASTUSEDCODE":
		return max(libmpi.StandardCode(value), errs.LastCode)
	default:
		return value
	}
}
