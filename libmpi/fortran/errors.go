package fortran

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Init starts MPI with Fortran's default handlers, which end the job. Most Fortran never reads ierror.
func Init() error {
	_, err := InitThread(std.ThreadMultiple)
	return err
}

// InitThread is Init at a thread level.
func InitThread(required int) (provided int, err error) {
	if provided, err = libmpi.InitThread(required); err == nil {
		err = libmpi.MakeErrorsFatal()
	}
	return provided, err
}

// Report stores the code of err in ierror. Without an ierror, an error panics.
func Report(err error, ierror ...*int) {
	switch {
	case len(ierror) > 0 && ierror[0] != nil:
		if *ierror[0] = 0; err != nil {
			*ierror[0] = codeOf(err)
		}
	case err != nil:
		panic(err)
	}
}

// explanations holds the text of the latest error that each predefined code was given for. A
// program compares ierror with the classes, so the code itself has no room to say more.
var explanations sync.Map

func codeOf(err error) int {
	code := errs.CodeOf(err)
	if code <= std.ErrLastcode {
		explanations.Store(int(code), err.Error())
	}
	return int(code)
}

// Explained returns the text of the latest error with a code, or else the library's for that code.
func Explained(code int, general string) string {
	if text, ok := explanations.Load(code); ok {
		general = text.(string)
	}
	return general[:min(len(general), std.MaxErrorString-1)]
}
