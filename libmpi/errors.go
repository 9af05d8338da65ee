package libmpi

import (
	"strings"
	"sync"

	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

// classTexts holds the texts of the predefined classes, which never change.
var classTexts sync.Map

// LibraryError describes a code of the library's.
func LibraryError(procedure string, code int) *errs.Error {
	e := &errs.Error{Procedure: procedure, Code: StandardCode(code), Text: "the library reported a failure"}
	e.Class = e.Code
	// The codes of the tools interface are their own classes, and have no text.
	if strings.HasPrefix(procedure, "MPI_T_") || strings.HasPrefix(procedure, "MPI_Error_") || !phase.In(proc.Running|proc.Early) {
		return e
	}
	if text, known := classTexts.Load(e.Code); known {
		e.Text = text.(string)
		return e
	}
	e.Class = ClassOf(e.Code)
	c := BeginInternal(&std.ErrorString)
	c.Arg[0] = uintptr(code)
	c.OutString(1)
	c.Out(2)
	if c.Invoke() && c.GotString(1) != "" {
		e.Text = strings.TrimSpace(c.GotString(1))
		if e.Code < errs.LastCode {
			classTexts.Store(e.Code, e.Text)
		}
	}
	_ = c.EndInternal()
	return e
}

// addedClasses holds the classes that Go has added, since Open MPI gives them the class MPI_ERR_UNKNOWN.
var addedClasses tokens.Table[struct{}]

// isClass reports whether code is known to be its own class. A predefined one is, also where the library lacks it.
func isClass(code errs.Code) bool {
	_, added := addedClasses.Get(uintptr(code))
	return added || code <= errs.LastCode
}

// ClassOf returns the class of a code, which may be one already.
func ClassOf(code errs.Code) errs.Code {
	if value, ok := NativeCode(code); ok && !isClass(code) {
		if class, err := Ask(&std.ErrorClass, 1, uintptr(value)); err == nil {
			return StandardCode(class[0].Int())
		}
	}
	return code
}

// StandardCode translates an error code of the library's.
func StandardCode(code int) errs.Code {
	if code == 0 {
		return 0
	}
	if code&mpichAddedCode != 0 {
		addedCodes.Store(code, true)
	}
	return errs.Code(enums.ErrorClasses.ToStandard(code))
}

// mpichAddedCode marks the codes that a program has added. MPICH crashes on one that it
// did not make, so addedCodes holds those that have come out of the library.
const mpichAddedCode = 1 << 30

var addedCodes sync.Map

// NativeCode gives the library's number for a code. A class that the library lacks
// becomes MPI_ERR_OTHER.
func NativeCode(code errs.Code) (value int, ok bool) {
	if code > errs.LastCode {
		value = int(code - enums.Unknown)
		_, added := addedCodes.Load(value)
		return value, value < mpichAddedCode || added
	}
	value, ok = enums.ErrorClasses.ToNative(int(code))
	if ok {
		return value, true
	}
	value, _ = enums.ErrorClasses.ToNative(int(errs.ErrOther))
	return value, strings.HasPrefix(code.Error(), "MPI_")
}

// Code passes an error code or class.
func (c *Call) Code(i int, code errs.Code) {
	if c.Err != nil {
		return
	}
	value, ok := NativeCode(code)
	if !ok {
		c.Fail(errs.ErrArg, "%d is not an error code", int(code))
	}
	c.Arg[i] = uintptr(value)
}

// GotCode reads an output that is an error code or class.
func (c *Call) GotCode(i int) errs.Code { return StandardCode(c.GotInt(i)) }

// AddedCode passes a code or class that is not predefined.
func (c *Call) AddedCode(i int, code errs.Code) {
	if code <= errs.LastCode {
		c.Fail(errs.ErrArg, "%v is not a code that the program has added", code)
	}
	c.Code(i, code)
}

// GotAddedClass reads a new error class.
func (c *Call) GotAddedClass(i int) errs.Code {
	class := c.GotCode(i)
	addedClasses.Put(uintptr(class), struct{}{})
	return class
}

// GotClassOf reads the class of code.
func (c *Call) GotClassOf(i int, code errs.Code) errs.Code {
	if isClass(code) {
		return code
	}
	return c.GotCode(i)
}

// Refuse reports an error that was found before a call began, through the
// handler of the object that the call would have acted on.
func Refuse(procedure string, on Handle, class errs.Code, format string, args ...any) error {
	err := errs.New(procedure, class, format, args...)
	raise(on.obj, nil, err, false)
	return err.Err()
}
