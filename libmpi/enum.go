package libmpi

import (
	"fmt"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// An Enum translates one enumeration, or one set of flags, between the
// standard's values and the library's.
type Enum struct {
	name    string
	class   errs.Code // of a value that is no member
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
	AccessModeEnum     = newFlags("AccessMode", errs.ErrAmode)
	AssertionEnum      = newFlags("Assertion", errs.ErrAssert)
	BindingEnum        = newEnum("Binding", errs.ErrArg)
	CallbackSafetyEnum = newEnum("CallbackSafety", errs.ErrArg)
	CombinerEnum       = newEnum("Combiner", errs.ErrArg)
	ComparisonEnum     = newEnum("Comparison", errs.ErrArg)
	DistributionEnum   = newEnum("Distribution", errs.ErrArg)
	LockTypeEnum       = newEnum("LockType", errs.ErrLocktype)
	MemoryModelEnum    = newEnum("MemoryModel", errs.ErrArg)
	OrderEnum          = newEnum("Order", errs.ErrArg)
	PvarClassEnum      = newEnum("PvarClass", errs.ErrArg)
	ScopeEnum          = newEnum("Scope", errs.ErrArg)
	SourceOrderEnum    = newEnum("SourceOrder", errs.ErrArg)
	SplitTypeEnum      = newEnum("SplitType", errs.ErrArg, "MPI_UNDEFINED")
	ThreadLevelEnum    = newEnum("ThreadLevel", errs.ErrArg)
	TopologyEnum       = newEnum("Topology", errs.ErrArg, "MPI_UNDEFINED")
	TypeClassEnum      = newEnum("TypeClass", errs.ErrArg)
	VerbosityEnum      = newEnum("Verbosity", errs.ErrArg)
	WhenceEnum         = newEnum("Whence", errs.ErrArg)
	WinFlavorEnum      = newEnum("WinFlavor", errs.ErrArg)

	errorClasses = newEnum("ErrorCode", errs.ErrArg)
)

var enums []*Enum

func newEnum(name string, class errs.Code, also ...string) *Enum {
	e := &Enum{name: name, class: class}
	for _, k := range abi.Constants {
		if k.Type == name || len(also) > 0 && k.Name == also[0] {
			e.members = append(e.members, member{name: k.Name, standard: k.Value})
		}
	}
	enums = append(enums, e)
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
	binding.Lock()
	defer binding.Unlock()
	code, isNew := errs.VendorClass(name)
	if isNew {
		m := member{name: name, standard: int(code), find: find}
		if binding.done {
			m.bind()
		}
		errorClasses.members = append(errorClasses.members, m)
	}
	return code
}

func bindEnums() {
	for _, e := range enums {
		for i := range e.members {
			e.members[i].bind()
		}
	}
}

func (m *member) bind() {
	if m.find != nil {
		m.native, m.present = m.find()
	} else {
		m.native, m.present = Library.Constant(m.name)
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
		names = append(names, fmt.Sprintf("%s(%d)", e.name, value))
	}
	return strings.Join(names, "|")
}

// unknownMember lifts the values that only the library knows clear of the standard's.
const unknownMember = std.ErrLastcode + 1

func (e *Enum) toNative(value int) (result int, ok bool) {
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
	return value + unknownMember
}

// Enum passes a member of e.
func (c *Call) Enum(i int, e *Enum, value int) { c.Arg[i] = uintptr(c.translate(e, value)) }

// Enums passes an array of members of e.
func Enums[E ~int](c *Call, i int, e *Enum, values []E) {
	out := Array[int32](c, i, len(values))
	for k, value := range values {
		out[k] = int32(c.translate(e, int(value)))
	}
}

func (c *Call) translate(e *Enum, value int) int {
	if c.Err != nil {
		return 0
	}
	result, ok := e.toNative(value)
	if !ok {
		c.Fail(e.class, "%s is not a %s that this library knows", e.Format(value), e.name)
	}
	return result
}

// GotEnum reads an output that is a member of e.
func (c *Call) GotEnum(i int, e *Enum) int { return e.ToStandard(c.GotInt(i)) }
