package libmpi

import "github.com/mpigen/mpigen/libmpi/pin"

var callbackCounts []func() int

// CountCallbacks adds a package's closures and values to the census, as it is initialized.
func CountCallbacks(count func() int) { callbackCounts = append(callbackCounts, count) }

// A Census counts what Go holds for the library, for tests of leaks.
type Census struct {
	// Pins counts only those made since the first census, as counting has a cost.
	Pins int
	// Callbacks counts closures and attribute values that the library can reach.
	Callbacks int
	// Objects counts the objects that have not been freed, other than requests.
	Objects int
	// Numbers counts the handles of the Fortran-style packages.
	Numbers int
}

// TakeCensus counts what is held now.
func TakeCensus() Census {
	counts := Census{Pins: pin.Count()}
	for _, count := range callbackCounts {
		counts.Callbacks += count()
	}
	registry.Lock()
	for o := range registry.live {
		counts.Objects += int(BoolInt(o.Origin != Permanent))
	}
	registry.Unlock()
	slots.Lock()
	defer slots.Unlock()
	counts.Numbers = int(slots.used) - len(slots.free)
	return counts
}
