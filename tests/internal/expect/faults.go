package expect

import (
	"testing"

	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// SkipOn skips a check that a fault of the library defeats.
func SkipOn(t testing.TB, fault *workaround.Row) {
	t.Helper()
	if fault.On() {
		t.Skip(fault.Fault)
	}
}

// From reports whether the library is a vendor's, or derives from it. It is for what the standard
// leaves to each library; a fault is a row of the table.
func From(vendor identity.Vendor) bool {
	l, err := loader.Load()
	return err == nil && (l.Vendor == vendor || l.Base == vendor)
}
