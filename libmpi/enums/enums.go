package enums

import (
	"fmt"
	"strings"
	"sync"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// An Enum translates one enumeration, or one set of flags, between the
// standard's values and the library's.
type Enum struct {
	Name string
	// Class is the error of a value that is no member.
	Class   errs.Code
	flags   bool
	members []member
}

type member struct {
	name             string
	standard, native int
	present          bool
	// find gives the library's value of a member that the standard lacks.
	find func() (value int, present bool)
}

// The enumerations, each named after its Go type.
var (
	AccessMode     = newFlags("AccessMode", errs.ErrAmode)
	Assertion      = newFlags("Assertion", errs.ErrAssert)
	Binding        = newEnum("Binding", errs.ErrArg)
	CallbackSafety = newEnum("CallbackSafety", errs.ErrArg)
	Combiner       = newEnum("Combiner", errs.ErrArg)
	Comparison     = newEnum("Comparison", errs.ErrArg)
	Distribution   = newEnum("Distribution", errs.ErrArg)
	LockType       = newEnum("LockType", errs.ErrLocktype)
	MemoryModel    = newEnum("MemoryModel", errs.ErrArg)
	Order          = newEnum("Order", errs.ErrArg)
	PvarClass      = newEnum("PvarClass", errs.ErrArg)
	Scope          = newEnum("Scope", errs.ErrArg)
	SourceOrder    = newEnum("SourceOrder", errs.ErrArg)
	SplitType      = newEnum("SplitType", errs.ErrArg, "MPI_UNDEFINED")
	ThreadLevel    = newEnum("ThreadLevel", errs.ErrArg)
	Topology       = newEnum("Topology", errs.ErrArg, "MPI_UNDEFINED")
	TypeClass      = newEnum("TypeClass", errs.ErrArg)
	Verbosity      = newEnum("Verbosity", errs.ErrArg)
	Whence         = newEnum("Whence", errs.ErrArg)
	WinFlavor      = newEnum("WinFlavor", errs.ErrArg)

	ErrorClasses = newEnum("ErrorCode", errs.ErrArg)
)

// all lists the enumerations. constant looks up the library's values, once that is loaded.
var all struct {
	sync.Mutex
	enums    []*Enum
	constant func(name string) (value int, present bool)
}

func newEnum(name string, class errs.Code, also ...string) *Enum {
	e := &Enum{Name: name, Class: class}
	for _, k := range abi.Constants {
		if k.Type == name || len(also) > 0 && k.Name == also[0] {
			e.members = append(e.members, member{name: k.Name, standard: k.Value})
		}
	}
	all.enums = append(all.enums, e)
	return e
}

func newFlags(name string, class errs.Code) *Enum {
	e := newEnum(name, class)
	e.flags = true
	return e
}

// NewErrorClass adds a vendor's error class, as a package is initialized. Packages that give the
// same name get the same code. find is called once the library is loaded.
func NewErrorClass(name string, find func() (value int, present bool)) errs.Code {
	all.Lock()
	defer all.Unlock()
	code, isNew := errs.VendorClass(name)
	if isNew {
		m := member{name: name, standard: int(code), find: find}
		if all.constant != nil {
			m.bind()
		}
		ErrorClasses.members = append(ErrorClasses.members, m)
	}
	return code
}

// Bind learns the library's values.
func Bind(constant func(name string) (value int, present bool)) {
	all.Lock()
	defer all.Unlock()
	all.constant = constant
	for _, e := range all.enums {
		for i := range e.members {
			e.members[i].bind()
		}
	}
}

func (m *member) bind() {
	if m.find != nil {
		m.native, m.present = m.find()
	} else {
		m.native, m.present = all.constant(m.name)
	}
}

// Format spells a value with the names of the standard.
func (e *Enum) Format(value int) string {
	var names []string
	for _, m := range e.members {
		if m.standard == value && !e.flags {
			return m.name
		}
		if e.flags && value&m.standard != 0 {
			names, value = append(names, m.name), value&^m.standard
		}
	}
	if value != 0 || names == nil {
		names = append(names, fmt.Sprintf("%s(%d)", e.Name, value))
	}
	return strings.Join(names, "|")
}

// Unknown lifts the values that only the library knows clear of the standard's.
const Unknown = std.ErrLastcode + 1

// ToNative translates a value of the standard's.
func (e *Enum) ToNative(value int) (result int, ok bool) {
	if e.flags && value == 0 {
		return 0, true
	}
	for i := range e.members {
		switch m := &e.members[i]; {
		case !m.present:
		case !e.flags && m.standard == value:
			return m.native, true
		case e.flags && value&m.standard != 0:
			result, value = result|m.native, value&^m.standard
		}
	}
	return result, e.flags && value == 0
}

// ToStandard translates a value of the library's.
func (e *Enum) ToStandard(value int) (result int) {
	for i := range e.members {
		switch m := &e.members[i]; {
		case !m.present:
		case !e.flags && m.native == value:
			return m.standard
		case e.flags && value&m.native != 0:
			result |= m.standard
		}
	}
	if e.flags {
		return result
	}
	return value + Unknown
}
