package attribute

import (
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/convert"
	"github.com/mpigen/mpigen/libmpi/proc"
)

var fortranGetters = map[libmpi.Kind]string{
	libmpi.KindComm: "mpi_comm_get_attr_", libmpi.KindWin: "mpi_win_get_attr_", libmpi.KindDatatype: "mpi_type_get_attr_",
}

// AsFortran returns an attribute as compiled Fortran would read it. One that it has set looks to C like
// the address of the integer, and only the library's Fortran bindings can tell it from a value that C set.
func AsFortran(owner, key libmpi.Handle, value any) any {
	if _, isRaw := value.(RawAttr); !isRaw || key.Object().Origin == libmpi.Permanent {
		return value
	}
	k := libmpi.As[keyval](key.Object())
	if k.Origin == libmpi.Owned && !k.shared.Load() {
		return value
	}
	if libmpi.IsGoing(owner.Object()) {
		if last, found := k.last.Load(owner.Object()); found {
			return last
		}
	} else if read, found := k.readAsFortran(owner.Object()); found {
		return read
	}
	return value
}

// sharedKeys holds the keys with a delete callback that other code knows.
var (
	sharedKeys sync.Map
	anyShared  atomic.Bool
)

func (k *keyval) share() {
	if k.shared.Store(true); k.delete != nil {
		sharedKeys.Store(k, true)
		anyShared.Store(true)
	}
}

// readForDeletion reads an object's attributes while it is whole. Its Fortran handle may be gone when their callbacks run.
func readForDeletion(owner *libmpi.Object) {
	if !anyShared.Load() {
		return
	}
	// The program's own handles are invalid by now.
	_ = libmpi.HandleFor(owner.Kind, owner.Raw, func(libmpi.Handle) error {
		for key := range sharedKeys.Range {
			if k := key.(*keyval); ownerKinds[k.Kind] == owner.Kind {
				if value, found := k.readAsFortran(owner); found {
					k.last.Store(owner, value)
				}
			}
		}
		return nil
	})
}

func (k *keyval) readAsFortran(owner *libmpi.Object) (value RawAttr, found bool) {
	getter := &proc.Proc{Name: fortranGetters[owner.Kind]}
	address := libmpi.Library.FortranSymbol(getter.Name)
	if address == 0 || k.State() == libmpi.Freed {
		return 0, false
	}
	handle, err := convert.ToFortran(owner.Kind, owner.Handle())
	if err != nil {
		return 0, false
	}
	getter.Address.Store(address)
	c := libmpi.BeginInternal(getter)
	c.InOut(0, handle)
	c.InOut(1, int(k.Raw))
	c.Out(2)
	c.Out(3)
	c.Out(4)
	found = c.InvokeForValue() && c.GotInt(4) == 0 && c.GotBool(3)
	value = RawAttr(c.GotWord(2))
	return value, c.EndInternal() == nil && found
}
