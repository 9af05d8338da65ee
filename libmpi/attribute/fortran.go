package attribute

import (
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
	if _, isRaw := value.(RawAttr); !isRaw || !knownElsewhere(key.Object()) || owner.Object() == nil {
		return value
	}
	kind := owner.Object().Kind
	getter := &proc.Proc{Name: fortranGetters[kind]}
	address := libmpi.Library.FortranSymbol(getter.Name)
	if address == 0 {
		return value
	}
	handle, err := convert.ToFortran(kind, owner)
	if err != nil {
		return value
	}
	getter.Address.Store(address)
	c := libmpi.BeginInternal(getter)
	c.InOut(0, handle)
	c.InOut(1, int(key.Object().Raw))
	c.Out(2)
	c.Out(3)
	c.Out(4)
	if c.InvokeForValue() && c.GotInt(4) == 0 && c.GotBool(3) {
		value = RawAttr(c.GotWord(2))
	}
	_ = c.EndInternal() // without an answer, the value stays as C sees it
	return value
}

func knownElsewhere(key *libmpi.Object) bool {
	return key.Origin == libmpi.Borrowed || key.Origin == libmpi.Owned && libmpi.As[keyval](key).shared.Load()
}
