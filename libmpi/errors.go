package libmpi

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

// A Code is an MPI error class or error code. The predefined classes have the
// values of the standard ABI; all other codes lie above MPI_ERR_LASTCODE.
type Code int

// The classes that the run time raises or looks for itself.
const (
	ErrBuffer               Code = 1
	ErrCount                Code = 2
	ErrType                 Code = 3
	ErrTag                  Code = 4
	ErrComm                 Code = 5
	ErrRank                 Code = 6
	ErrRequest              Code = 7
	ErrRoot                 Code = 8
	ErrGroup                Code = 9
	ErrOp                   Code = 10
	ErrTopology             Code = 11
	ErrDims                 Code = 12
	ErrArg                  Code = 13
	ErrTruncate             Code = 15
	ErrOther                Code = 16
	ErrPending              Code = 18
	ErrInStatus             Code = 19
	ErrAccess               Code = 20
	ErrAmode                Code = 21
	ErrAssert               Code = 22
	ErrBadFile              Code = 23
	ErrBase                 Code = 24
	ErrDisp                 Code = 26
	ErrFileExists           Code = 28
	ErrFile                 Code = 30
	ErrInfoKey              Code = 31
	ErrInfoNokey            Code = 32
	ErrInfoValue            Code = 33
	ErrInfo                 Code = 34
	ErrKeyval               Code = 36
	ErrLocktype             Code = 37
	ErrNoMem                Code = 39
	ErrNoSuchFile           Code = 42
	ErrPort                 Code = 43
	ErrRmaAttach            Code = 46
	ErrRmaRange             Code = 48
	ErrRmaSync              Code = 50
	ErrService              Code = 51
	ErrSize                 Code = 52
	ErrUnsupportedOperation Code = 55
	ErrWin                  Code = 56
	ErrRmaFlavor            Code = 57
	ErrSession              Code = 60
	ErrErrhandler           Code = 61
	ErrToolsNotInitialized  Code = 1003
	ErrToolsInvalidIndex    Code = 1007
	ErrToolsInvalidHandle   Code = 1010
	ErrToolsInvalidSession  Code = 1009

	lastCode Code = unknownMember - 1
)

// Error returns the name of a predefined class, or else the number.
func (code Code) Error() string { return errorClasses.Format(int(code)) }

// String is the same as Error.
func (code Code) String() string { return code.Error() }

// An Error is the failure of an MPI procedure. With errors.Is it matches its
// class, its code, and the error of a callback that caused it.
type Error struct {
	// Procedure is the MPI name of what failed.
	Procedure   string
	Class, Code Code
	// Text is the library's account of the failure, or that of the check that refused the call.
	Text  string
	cause error
}

func newError(procedure string, class Code, format string, args ...any) *Error {
	return &Error{Procedure: procedure, Class: class, Code: class, Text: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if strings.Contains(e.Text, e.Class.Error()) {
		return e.Procedure + ": " + e.Text
	}
	return fmt.Sprintf("%s: %s (%v)", e.Procedure, e.Text, e.Class)
}

// fileErrors gives the standard library's counterparts of some classes.
var fileErrors = map[Code]error{ErrNoSuchFile: fs.ErrNotExist, ErrFileExists: fs.ErrExist, ErrAccess: fs.ErrPermission}

// Is reports whether target is the error's class or code, or that class's counterpart.
func (e *Error) Is(target error) bool {
	code, ok := target.(Code)
	return ok && (code == e.Class || code == e.Code) || target != nil && target == fileErrors[e.Class]
}

// Unwrap returns the error that caused this one, if any.
func (e *Error) Unwrap() error { return e.cause }

// CodeOf returns the MPI error code that err carries: zero for nil, and
// MPI_ERR_OTHER for an error that has none.
func CodeOf(err error) Code {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	if code, ok := errors.AsType[Code](err); ok && code != 0 {
		return code
	}
	return ErrOther
}

var (
	procErrorClass  = Proc{Name: "MPI_Error_class"}
	procErrorString = Proc{Name: "MPI_Error_string"}
)

// classTexts holds the texts of the predefined classes, which never change.
var classTexts sync.Map

// libraryError describes a code of the library's.
func libraryError(procedure string, code int) *Error {
	e := &Error{Procedure: procedure, Code: standardCode(code), Text: "the library reported a failure"}
	e.Class = e.Code
	// The codes of the tools interface are their own classes, and have no text.
	if strings.HasPrefix(procedure, "MPI_T_") || strings.HasPrefix(procedure, "MPI_Error_") || !(Running | Early).current() {
		return e
	}
	if text, known := classTexts.Load(e.Code); known {
		e.Text = text.(string)
		return e
	}
	e.Class = classOf(e.Code)
	c := open(&procErrorString)
	c.arg[0] = uintptr(code)
	c.OutString(1)
	c.Out(2)
	if c.Invoke() && c.GotString(1) != "" {
		if e.Text = strings.TrimSpace(c.GotString(1)); e.Code < lastCode {
			classTexts.Store(e.Code, e.Text)
		}
	}
	_ = c.close()
	return e
}

// addedClasses holds the classes that Go has added, since Open MPI gives them the class MPI_ERR_UNKNOWN.
var addedClasses tokens[struct{}]

// isClass reports whether code is known to be its own class. A predefined one is, also where the library lacks it.
func (code Code) isClass() bool {
	_, added := addedClasses.get(uintptr(code))
	return added || code <= lastCode
}

func classOf(code Code) Code {
	if value, ok := code.native(); ok && !code.isClass() {
		if class, err := ask(&procErrorClass, 1, uintptr(value)); err == nil {
			return standardCode(class[0].int())
		}
	}
	return code
}

func standardCode(code int) Code {
	if code == 0 {
		return 0
	}
	if code&mpichAddedCode != 0 {
		addedCodes.Store(code, true)
	}
	return Code(errorClasses.toStandard(code))
}

// mpichAddedCode marks the codes that a program has added. MPICH crashes on one that it
// did not make, so addedCodes holds those that have come out of the library.
const mpichAddedCode = 1 << 30

var addedCodes sync.Map

// native gives the library's number for a code. A class that the library lacks
// becomes MPI_ERR_OTHER.
func (code Code) native() (value int, ok bool) {
	if code > lastCode {
		value = int(code - unknownMember)
		_, added := addedCodes.Load(value)
		return value, value < mpichAddedCode || added
	}
	if value, ok = errorClasses.toNative(int(code)); ok {
		return value, true
	}
	value, _ = errorClasses.toNative(int(ErrOther))
	return value, strings.HasPrefix(code.Error(), "MPI_")
}

// Code passes an error code or class.
func (c *Call) Code(i int, code Code) {
	if c.err != nil {
		return
	}
	value, ok := code.native()
	if !ok {
		c.Fail(ErrArg, "%d is not an error code", int(code))
	}
	c.arg[i] = uintptr(value)
}

// GotCode reads an output that is an error code or class.
func (c *Call) GotCode(i int) Code { return standardCode(c.GotInt(i)) }

// AddedCode passes a code or class that is not predefined.
func (c *Call) AddedCode(i int, code Code) {
	if code <= lastCode {
		c.Fail(ErrArg, "%v is not a code that the program has added", code)
	}
	c.Code(i, code)
}

// GotAddedClass reads a new error class.
func (c *Call) GotAddedClass(i int) Code {
	class := c.GotCode(i)
	addedClasses.put(uintptr(class), struct{}{})
	return class
}

// GotClassOf reads the class of code.
func (c *Call) GotClassOf(i int, code Code) Code {
	if code.isClass() {
		return code
	}
	return c.GotCode(i)
}

// Refuse reports an error that was found before a call began, through the
// handler of the object that the call would have acted on.
func Refuse(procedure string, on Handle, class Code, format string, args ...any) error {
	err := newError(procedure, class, format, args...)
	raise(on.obj, nil, err, false)
	return err
}
