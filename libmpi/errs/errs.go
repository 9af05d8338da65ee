package errs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A Code is an MPI error class or error code. The predefined classes have the
// values of the standard ABI; all other codes lie above MPI_ERR_LASTCODE.
type Code int

// The classes that the run time raises or looks for itself.
const (
	ErrBuffer               Code = std.ErrBuffer
	ErrCount                Code = std.ErrCount
	ErrType                 Code = std.ErrType
	ErrTag                  Code = std.ErrTag
	ErrComm                 Code = std.ErrComm
	ErrRank                 Code = std.ErrRank
	ErrRequest              Code = std.ErrRequest
	ErrRoot                 Code = std.ErrRoot
	ErrGroup                Code = std.ErrGroup
	ErrOp                   Code = std.ErrOp
	ErrTopology             Code = std.ErrTopology
	ErrDims                 Code = std.ErrDims
	ErrArg                  Code = std.ErrArg
	ErrTruncate             Code = std.ErrTruncate
	ErrOther                Code = std.ErrOther
	ErrPending              Code = std.ErrPending
	ErrInStatus             Code = std.ErrInStatus
	ErrAccess               Code = std.ErrAccess
	ErrAmode                Code = std.ErrAmode
	ErrAssert               Code = std.ErrAssert
	ErrBadFile              Code = std.ErrBadFile
	ErrBase                 Code = std.ErrBase
	ErrDisp                 Code = std.ErrDisp
	ErrFileExists           Code = std.ErrFileExists
	ErrFile                 Code = std.ErrFile
	ErrInfoKey              Code = std.ErrInfoKey
	ErrInfoNokey            Code = std.ErrInfoNokey
	ErrInfoValue            Code = std.ErrInfoValue
	ErrInfo                 Code = std.ErrInfo
	ErrKeyval               Code = std.ErrKeyval
	ErrLocktype             Code = std.ErrLocktype
	ErrNoMem                Code = std.ErrNoMem
	ErrNoSuchFile           Code = std.ErrNoSuchFile
	ErrPort                 Code = std.ErrPort
	ErrRmaAttach            Code = std.ErrRmaAttach
	ErrRmaRange             Code = std.ErrRmaRange
	ErrRmaSync              Code = std.ErrRmaSync
	ErrService              Code = std.ErrService
	ErrSize                 Code = std.ErrSize
	ErrUnsupportedOperation Code = std.ErrUnsupportedOperation
	ErrWin                  Code = std.ErrWin
	ErrRmaFlavor            Code = std.ErrRmaFlavor
	ErrSession              Code = std.ErrSession
	ErrErrhandler           Code = std.ErrErrhandler
	ErrToolsNotInitialized  Code = std.TErrNotInitialized
	ErrToolsInvalidIndex    Code = std.TErrInvalidIndex
	ErrToolsInvalidHandle   Code = std.TErrInvalidHandle
	ErrToolsInvalidSession  Code = std.TErrInvalidSession

	// LastCode is MPI_ERR_LASTCODE.
	LastCode Code = std.ErrLastcode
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
