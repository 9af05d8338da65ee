package errs

import "sync"

// firstVendorClass starts the codes of vendors' classes. The standard's lie far below.
const firstVendorClass Code = 8192

var vendorNames sync.Map

// VendorClass returns the code for the name of a vendor's class, and whether the name is new.
func VendorClass(name string) (code Code, isNew bool) {
	for code = firstVendorClass; ; code++ {
		if known, found := vendorNames.LoadOrStore(code, name); known == name {
			return code, !found
		}
	}
}
