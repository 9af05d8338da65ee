package convert

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// The procedures that take a handle to a Fortran integer and back.
var (
	procsC2f = [libmpi.MaxKinds]*proc.Proc{
		libmpi.KindComm: &std.CommC2f, libmpi.KindWin: &std.WinC2f, libmpi.KindFile: &std.FileC2f, libmpi.KindSession: &std.SessionC2f,
		libmpi.KindGroup: &std.GroupC2f, libmpi.KindDatatype: &std.TypeC2f, libmpi.KindOp: &std.OpC2f, libmpi.KindInfo: &std.InfoC2f,
		libmpi.KindErrhandler: &std.ErrhandlerC2f, libmpi.KindRequest: &std.RequestC2f, libmpi.KindMessage: &std.MessageC2f,
	}
	procsF2c = [libmpi.MaxKinds]*proc.Proc{
		libmpi.KindComm: &std.CommF2c, libmpi.KindWin: &std.WinF2c, libmpi.KindFile: &std.FileF2c, libmpi.KindSession: &std.SessionF2c,
		libmpi.KindGroup: &std.GroupF2c, libmpi.KindDatatype: &std.TypeF2c, libmpi.KindOp: &std.OpF2c, libmpi.KindInfo: &std.InfoF2c,
		libmpi.KindErrhandler: &std.ErrhandlerF2c, libmpi.KindRequest: &std.RequestF2c, libmpi.KindMessage: &std.MessageF2c,
	}
	procsToint = [libmpi.MaxKinds]*proc.Proc{
		libmpi.KindComm: &std.CommToint, libmpi.KindWin: &std.WinToint, libmpi.KindFile: &std.FileToint, libmpi.KindSession: &std.SessionToint,
		libmpi.KindGroup: &std.GroupToint, libmpi.KindDatatype: &std.TypeToint, libmpi.KindOp: &std.OpToint, libmpi.KindInfo: &std.InfoToint,
		libmpi.KindErrhandler: &std.ErrhandlerToint, libmpi.KindRequest: &std.RequestToint, libmpi.KindMessage: &std.MessageToint,
	}
	procsOfInt = [libmpi.MaxKinds]*proc.Proc{
		libmpi.KindComm: &std.CommFromint, libmpi.KindWin: &std.WinFromint, libmpi.KindFile: &std.FileFromint, libmpi.KindSession: &std.SessionFromint,
		libmpi.KindGroup: &std.GroupFromint, libmpi.KindDatatype: &std.TypeFromint, libmpi.KindOp: &std.OpFromint, libmpi.KindInfo: &std.InfoFromint,
		libmpi.KindErrhandler: &std.ErrhandlerFromint, libmpi.KindRequest: &std.RequestFromint, libmpi.KindMessage: &std.MessageFromint,
	}
)

// ToC returns the library's handle, an integer or an address.
func ToC(k libmpi.Kind, h libmpi.Handle) (uintptr, error) {
	c := libmpi.BeginConversion(k.Name() + ".ToC")
	c.Exported(k, h)
	raw := c.Arg[0]
	return raw, c.End()
}

// FromC returns the handle for one of the library's, which must be valid.
func FromC[H libmpi.AnyHandle](k libmpi.Kind, raw uintptr) (H, error) {
	c := libmpi.BeginConversion(k.Name() + "FromC")
	h := c.Borrow(k, raw)
	return H(h), c.End()
}

// conversion picks the procedure that converts to or from Fortran. The standard
// ABI has only the toint forms, and where handles are ints neither is needed.
func conversion(k libmpi.Kind, fortran, integer *proc.Proc) (p *proc.Proc, identity bool) {
	switch {
	case libmpi.Load() != nil || libmpi.Resolve(fortran) != 0:
		return fortran, false
	case k.Narrow():
		return fortran, true
	case libmpi.Resolve(integer) != 0:
		return integer, false
	}
	return fortran, false
}

// ToFortran returns the handle by which the library's Fortran bindings know h.
func ToFortran(k libmpi.Kind, h libmpi.Handle) (int, error) {
	p, identity := conversion(k, procsC2f[k], procsToint[k])
	return toInt(p, identity, k, h)
}

// ToInt returns the integer that MPI_Comm_toint and its kin give for h.
func ToInt(k libmpi.Kind, h libmpi.Handle) (int, error) { return toInt(procsToint[k], false, k, h) }

func beginConversion(p *proc.Proc, identity bool) *libmpi.Call {
	if identity {
		return libmpi.BeginConversion(p.Name)
	}
	return libmpi.Begin(p)
}

func toInt(p *proc.Proc, identity bool, k libmpi.Kind, h libmpi.Handle) (int, error) {
	c := beginConversion(p, identity)
	c.Exported(k, h)
	value := int(int32(c.Arg[0]))
	if !identity && c.InvokeForValue() {
		value = c.GotInt(libmpi.Returned)
	}
	return value, c.End()
}

// FromFortran returns the handle for one of the library's Fortran bindings.
func FromFortran[H libmpi.AnyHandle](k libmpi.Kind, value int) (H, error) {
	p, identity := conversion(k, procsF2c[k], procsOfInt[k])
	h, err := fromInt(p, identity, k, value)
	return H(h), err
}

// FromInt undoes ToInt.
func FromInt[H libmpi.AnyHandle](k libmpi.Kind, value int) (H, error) {
	h, err := fromInt(procsOfInt[k], false, k, value)
	return H(h), err
}

// mpichKinds holds the four bits by which MPICH's integers say what they name.
var mpichKinds = [libmpi.MaxKinds]int{
	libmpi.KindComm: 1, libmpi.KindGroup: 2, libmpi.KindDatatype: 3, libmpi.KindErrhandler: 5, libmpi.KindOp: 6, libmpi.KindInfo: 7, libmpi.KindWin: 8,
	libmpi.KindRequest: 11, libmpi.KindMessage: 11, libmpi.KindSession: 14,
}

// plausible reports whether an integer has the form of a handle. Open MPI looks one
// up in a table, but MPICH follows it wherever it leads.
func plausible(k libmpi.Kind, value int) bool {
	switch {
	case libmpi.Library.Family == abi.Standard && value >= 0 && value < firstUserHandle:
		return value == libmpi.Handle{}.Number(k) || libmpi.Numbered(k, value).Valid()
	case libmpi.Library.Base != identity.MPICH || k == libmpi.KindFile:
		return true
	}
	return value>>26&15 == mpichKinds[k]
}

// firstUserHandle is above the integers that the standard ABI reserves.
const firstUserHandle = 4096

func fromInt(p *proc.Proc, identity bool, k libmpi.Kind, value int) (libmpi.Handle, error) {
	c := beginConversion(p, identity)
	c.Int(0, value)
	if c.Err == nil && !plausible(k, value) {
		c.Fail(k.Class(), "%d is not the handle of a %s", value, k.Noun())
	}
	raw := c.Arg[0]
	if !identity && c.InvokeForValue() {
		raw = uintptr(c.Cell[libmpi.Returned])
	}
	h := c.Borrow(k, raw)
	return h, c.End()
}
