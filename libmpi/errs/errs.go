package errs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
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

	// LastCode is MPI_ERR_LASTCODE.
	LastCode Code = 16383
)

// Error returns the name of a predefined class, or else the number.
func (code Code) Error() string {
	for _, k := range abi.Constants {
		if k.Type == "ErrorCode" && k.Value == int(code) {
			return k.Name
		}
	}
	if name, ok := vendorNames.Load(code); ok {
		return name.(string)
	}
	return fmt.Sprintf("ErrorCode(%d)", int(code))
}

// String is the same as Error.
func (code Code) String() string { return code.Error() }

// An Error is the failure of an MPI procedure. It is not itself an error: programs
// get it as the type of package mpi, from [Error.Err], and [From] undoes that.
type Error struct {
	// Procedure is the MPI name of what failed.
	Procedure   string
	Class, Code Code
	// Text is the library's account of the failure, or that of the check that refused the call.
	Text  string
	cause error
}

// New returns the error of a check.
func New(procedure string, class Code, format string, args ...any) *Error {
	return &Error{Procedure: procedure, Class: class, Code: class, Text: fmt.Sprintf(format, args...)}
}

func (e *Error) String() string {
	if strings.Contains(e.Text, e.Class.Error()) {
		return e.Procedure + ": " + e.Text
	}
	return fmt.Sprintf("%s: %s (%v)", e.Procedure, e.Text, e.Class)
}

// fileErrors gives the standard library's counterparts of some classes.
var fileErrors = map[Code]error{ErrNoSuchFile: fs.ErrNotExist, ErrFileExists: fs.ErrExist, ErrAccess: fs.ErrPermission}

// Matches reports whether target is the error's class or code, or that class's counterpart.
//
//nolint:errorlint // This is the Is method of the public type, which compares one link of a chain.
func (e *Error) Matches(target error) bool {
	code, ok := target.(Code)
	return ok && (code == e.Class || code == e.Code) || target != nil && target == fileErrors[e.Class]
}

// Cause returns the error that caused this one, if any.
func (e *Error) Cause() error { return e.cause }

// CodeOf returns the MPI error code that err carries: zero for nil, and
// MPI_ERR_OTHER for an error that has none.
func CodeOf(err error) Code {
	if err == nil {
		return 0
	}
	if e, ok := From(err); ok {
		return e.Code
	}
	if code, ok := errors.AsType[Code](err); ok && code != 0 {
		return code
	}
	return ErrOther
}

// SetCause makes cause the error that e wraps.
func SetCause(e *Error, cause error) { e.cause = cause }
