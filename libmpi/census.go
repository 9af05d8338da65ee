package libmpi

import "sync/atomic"

var census struct {
	on   atomic.Bool
	pins atomic.Int64
}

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
	census.on.Store(true)
	counts := Census{
		Pins:      int(census.pins.Load()),
		Callbacks: attributes.len() + keyvals.len() + aliases.len() + generalized.len() + registrations.len(),
	}
	registry.Lock()
	for o := range registry.live {
		counts.Objects += int(boolInt(o.origin != permanent))
	}
	registry.Unlock()
	slots.Lock()
	defer slots.Unlock()
	counts.Numbers = int(slots.used) - len(slots.free)
	return counts
}
