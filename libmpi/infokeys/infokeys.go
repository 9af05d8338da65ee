package infokeys

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Key passes a key.
func Key(c *libmpi.Call, i int, key string) {
	if key == "" {
		c.Fail(errs.ErrInfoKey, "the key is empty")
	}
	c.Name(i, key, "MPI_MAX_INFO_KEY", errs.ErrInfoKey)
}

// Value passes a value.
func Value(c *libmpi.Call, i int, value string) {
	if value == "" && !phase.In(proc.Running) {
		c.Fail(errs.ErrInfoValue, "the value is empty")
	}
	c.Name(i, value, "MPI_MAX_INFO_VAL", errs.ErrInfoValue)
}

// PresentKey passes a key that the call's info object must have.
func PresentKey(c *libmpi.Call, i int, key string) {
	Key(c, i, key)
	if c.Err != nil {
		return
	}
	if _, found := libmpi.InfoValue(c.Subject.Raw, key); !found {
		c.Fail(errs.ErrInfoNokey, "there is no key %q", key)
	}
}

// KeyIndex passes the index of a key of the call's info object.
func KeyIndex(c *libmpi.Call, i, n int) {
	if c.Err == nil {
		c.Below(i, n, c.Ask(&std.InfoGetNkeys, 1, c.Subject.Raw)[0].Int(), errs.ErrArg)
	}
}
