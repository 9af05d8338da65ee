package libmpi

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// A RawAttr is an attribute as C sees it: one address-sized integer. An attribute
// that C or Fortran set is read as one, and one that is set is stored as it is.
type RawAttr int

// An attribute is a Go value that the library holds a token for.
type attribute struct {
	key   *keyval
	value any
}

var attributes tokens[attribute]

var (
	attributed   = []Kind{KindComm, KindWin, KindDatatype}
	procsGetAttr = procs("_get_attr", attributed...)
	procsSetAttr = procs("_set_attr", attributed...)
)

// lend returns the word that the library stores for a value.
func (k *keyval) lend(value any) uintptr {
	k.uses.Add(1)
	if raw, ok := value.(RawAttr); ok {
		return uintptr(raw)
	}
	return attributes.add(attribute{k, value})
}

// reclaim undoes lend.
func (k *keyval) reclaim(word uintptr) {
	if a, ok := attributes.get(word); ok && a.key == k {
		attributes.drop(word)
	}
	k.release()
}

func (k *keyval) valueOf(word uintptr) any {
	if word&tokenTag == tokenTag {
		if a, ok := attributes.get(word); ok && a.key == k {
			return a.value
		}
	}
	return RawAttr(word)
}

func (c *Call) ownKey(i int, k Kind, h Handle) *keyval {
	c.Handle(i, k, h)
	if c.err == nil && h.obj.origin == permanent {
		c.Fail(ErrKeyval, "a predefined attribute cannot be changed")
	}
	if c.err != nil {
		return nil
	}
	return as[keyval](h.obj)
}

// InvokeSetAttr passes a key of kind k and a value, and is Invoke.
func (c *Call) InvokeSetAttr(i int, k Kind, h Handle, value any) bool {
	key := c.ownKey(i, k, h)
	if key == nil {
		return false
	}
	if _, raw := value.(RawAttr); key.token == 0 && !raw {
		c.Fail(ErrKeyval, "a key that C or Fortran made can hold only a RawAttr")
		return false
	}
	c.arg[i+1] = key.lend(value)
	if !c.Invoke() {
		key.reclaim(c.arg[i+1])
	}
	return c.err == nil
}

// InvokeDeleteAttr passes a key of kind k, and is Invoke. To delete an attribute
// that is not set succeeds, which only MPICH can be left to do.
func (c *Call) InvokeDeleteAttr(i int, k Kind, h Handle) bool {
	if key := c.ownKey(i, k, h); key != nil && lib.Family != abi.MPICH {
		if _, found := rawAttr(c.on, key.raw); !found {
			return true
		}
	}
	return c.Invoke()
}

func rawAttr(o *Object, key uintptr) (word uintptr, found bool) {
	got, err := ask(procsGetAttr[o.kind], 2, o.raw, key)
	return uintptr(got[0]), err == nil && got[1].int() != 0
}

func worldAttr(name string) (value int, found bool) {
	word, found := rawAttr(&commWorld.Object, predefined[name].raw)
	if !found {
		return 0, false
	}
	return int(*foreign[int32](word)), true
}

// GotAttr reads an attribute and the flag after it. A predefined attribute is a
// pointer in C, and is decoded by its key, with the types given for enumerations.
func GotAttr[Flavor, Model ~int](c *Call, i int, h Handle) any {
	if !c.GotBool(i + 1) {
		return nil
	}
	word := uintptr(c.cell[i])
	if h.obj.origin != permanent {
		return as[keyval](h.obj).valueOf(word)
	}
	name := predefinedNames[h.obj]
	switch name {
	case "MPI_WIN_BASE":
		return unsafe.Pointer(foreign[byte](word))
	case "MPI_WIN_SIZE":
		return *foreign[int](word)
	}
	switch value := int(*foreign[int32](word)); name {
	case "MPI_WIN_CREATE_FLAVOR":
		return Flavor(WinFlavorEnum.toStandard(value))
	case "MPI_WIN_MODEL":
		return Model(MemoryModelEnum.toStandard(value))
	case "MPI_HOST", "MPI_IO":
		return standardRank(value)
	case "MPI_WTIME_IS_GLOBAL":
		return value != 0
	case "MPI_LASTUSEDCODE":
		return max(standardCode(value), lastCode)
	default:
		return value
	}
}
