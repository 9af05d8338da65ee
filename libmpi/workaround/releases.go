package workaround

import (
	"fmt"

	"github.com/mpigen/mpigen/libmpi/identity"
)

// Releases is a range of one vendor's releases, and the libraries that derive from them.
type Releases struct {
	Of           identity.Vendor
	From, Before identity.Release // zero for no bound
}

// All the releases of a vendor. Rows narrow them: in(mpich.from(4, 0).before(4, 2), intelMPI).
var (
	openMPI  = Releases{Of: identity.OpenMPI}
	mpich    = Releases{Of: identity.MPICH}
	intelMPI = Releases{Of: identity.IntelMPI}
	mvapich  = Releases{Of: identity.MVAPICH}
)

func in(ranges ...Releases) []Releases { return ranges }

func (r Releases) from(major, minor int) Releases {
	r.From = identity.Release{Major: major, Minor: minor}
	return r
}

func (r Releases) before(major, minor int) Releases {
	r.Before = identity.Release{Major: major, Minor: minor}
	return r
}

// Include reports whether a library is in the range, by its own release or by that of its base.
func (r Releases) Include(id identity.Identity) bool {
	within := func(release identity.Release) bool {
		return release.Compare(r.From) >= 0 && (r.Before.Major == 0 || release.Compare(r.Before) < 0)
	}
	return id.Vendor == r.Of && within(id.Release) || id.Base == r.Of && within(id.BaseRelease)
}

func (r Releases) String() string {
	text := string(r.Of)
	if r.From.Major > 0 {
		text += fmt.Sprint(" from ", r.From)
	}
	if r.Before.Major > 0 {
		text += fmt.Sprint(" before ", r.Before)
	}
	return text
}
