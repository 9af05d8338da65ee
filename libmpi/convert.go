package libmpi

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// The procedures that take a handle to a Fortran integer and back.
var (
	convertible = []Kind{KindComm, KindWin, KindFile, KindSession, KindGroup, KindDatatype, KindOp, KindInfo, KindErrhandler, KindRequest, KindMessage}
	procsC2f    = procs("_c2f", convertible...)
	procsF2c    = procs("_f2c", convertible...)
	procsToint  = procs("_toint", convertible...)
	procsOfInt  = procs("_fromint", convertible...)

	// procConvert stands for conversions that need no procedure; every library has its symbol.
	procConvert = Proc{Name: "MPI_Get_version"}
)

// converting begins a conversion that errors know by the given name.
func converting(name string) *Call {
	c := Begin(&procConvert)
	if c.err != nil {
		c.err.Procedure = name
	}
	c.proc = &Proc{Name: name}
	return c
}

// ToC returns the library's handle, an integer or an address.
func ToC(k Kind, h Handle) (uintptr, error) {
	c := converting(kinds[k].name + ".ToC")
	c.exported(k, h)
	raw := c.arg[0]
	return raw, c.End()
}

// exported passes a handle that is on its way to other languages as argument 0.
func (c *Call) exported(k Kind, h Handle) {
	if h.obj != nil && h.obj.load() == spent {
		h = Handle{}
	}
	c.HandleOrNull(0, k, h)
	if c.err == nil && k == KindErrhandler && h.obj != nil && predefinedNames[h.obj] == "" && h.obj.origin == permanent {
		c.Fail(ErrErrhandler, "this error handler exists only in Go")
	}
	if c.err == nil && k == KindWin && h.obj != nil {
		as[window](h.obj).shared.Store(true)
	}
	if c.err == nil && k.isKeyval() && h.obj != nil {
		as[keyval](h.obj).shared.Store(true)
	}
}

// FromC returns the handle for one of the library's, which must be valid.
func FromC[H AnyHandle](k Kind, raw uintptr) (H, error) {
	c := converting(kinds[k].name + "FromC")
	h := c.borrow(k, raw)
	return H(h), c.End()
}

// borrow finds or makes the object for a handle that other code made.
func (c *Call) borrow(k Kind, raw uintptr) Handle {
	if raw = k.trim(raw); c.err != nil || raw == kinds[k].null {
		return Handle{}
	}
	if raw == 0 && !k.isKeyval() {
		c.Fail(kinds[k].class, "that is not the handle of a %s", kinds[k].noun)
		return Handle{}
	}
	known := lookup(k, raw)
	if known != nil && known.origin != borrowed {
		return Handle{known}
	}
	o := known
	if o == nil {
		o = newObject(k, raw, borrowed)
	}
	// Other code may have freed the object, and the library reused its handle.
	if c.failWith(describe(o)); c.err != nil {
		return Handle{}
	}
	switch {
	case k <= KindSession:
		c.failWith(as[scope](o).adoptHandler())
	case k == KindRequest, k == KindMessage:
		as[request](o).flavor = cancellable | fromElsewhere
		o.store(uint32(k))
		return Handle{o}
	}
	if known == nil {
		publish(o)
	}
	return Handle{o}
}

// conversion picks the procedure that converts to or from Fortran. The standard
// ABI has only the toint forms, and where handles are ints neither is needed.
func conversion(k Kind, fortran, integer *Proc) (p *Proc, identity bool) {
	switch {
	case load() != nil || fortran.resolve() != 0:
		return fortran, false
	case kinds[k].narrow:
		return fortran, true
	case integer.resolve() != 0:
		return integer, false
	}
	return fortran, false
}

// ToFortran returns the handle by which the library's Fortran bindings know h.
func ToFortran(k Kind, h Handle) (int, error) {
	p, identity := conversion(k, procsC2f[k], procsToint[k])
	return toInt(p, identity, k, h)
}

// ToInt returns the integer that MPI_Comm_toint and its kin give for h.
func ToInt(k Kind, h Handle) (int, error) { return toInt(procsToint[k], false, k, h) }

func beginConversion(p *Proc, identity bool) *Call {
	if identity {
		return converting(p.Name)
	}
	return Begin(p)
}

func toInt(p *Proc, identity bool, k Kind, h Handle) (int, error) {
	c := beginConversion(p, identity)
	c.exported(k, h)
	value := int(int32(c.arg[0]))
	if !identity && c.InvokeForValue() {
		value = c.GotInt(Returned)
	}
	return value, c.End()
}

// FromFortran returns the handle for one of the library's Fortran bindings.
func FromFortran[H AnyHandle](k Kind, value int) (H, error) {
	p, identity := conversion(k, procsF2c[k], procsOfInt[k])
	h, err := fromInt(p, identity, k, value)
	return H(h), err
}

// FromInt undoes ToInt.
func FromInt[H AnyHandle](k Kind, value int) (H, error) {
	h, err := fromInt(procsOfInt[k], false, k, value)
	return H(h), err
}

// mpichKinds holds the four bits by which MPICH's integers say what they name.
var mpichKinds = [kindCount]int{
	KindComm: 1, KindGroup: 2, KindDatatype: 3, KindErrhandler: 5, KindOp: 6, KindInfo: 7, KindWin: 8,
	KindRequest: 11, KindMessage: 11, KindSession: 14,
}

// plausible reports whether an integer has the form of a handle. Open MPI looks one
// up in a table, but MPICH follows it wherever it leads.
func plausible(k Kind, value int) bool {
	switch {
	case lib.Family == abi.Standard && value >= 0 && value < firstUserHandle:
		return value == numberOfNull[k] || Numbered(k, value).Valid()
	case !strings.Contains(lib.Version, "MPICH") || k == KindFile:
		return true
	}
	return value>>26&15 == mpichKinds[k]
}

// firstUserHandle is above the integers that the standard ABI reserves.
const firstUserHandle = 4096

func fromInt(p *Proc, identity bool, k Kind, value int) (Handle, error) {
	c := beginConversion(p, identity)
	if c.Int(0, value); c.err == nil && !plausible(k, value) {
		c.Fail(kinds[k].class, "%d is not the handle of a %s", value, kinds[k].noun)
	}
	raw := c.arg[0]
	if !identity && c.InvokeForValue() {
		raw = uintptr(c.cell[Returned])
	}
	h := c.borrow(k, raw)
	return h, c.End()
}
