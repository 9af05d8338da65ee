package identity

import (
	"cmp"
	"fmt"
)

// A Release is the first two numbers of a version.
type Release struct{ Major, Minor int }

// Compare orders releases, as [cmp.Compare] does numbers.
func (r Release) Compare(other Release) int {
	return cmp.Or(cmp.Compare(r.Major, other.Major), cmp.Compare(r.Minor, other.Minor))
}

func (r Release) String() string { return fmt.Sprintf("%d.%d", r.Major, r.Minor) }

// parseRelease reads the start of a version such as "3.4a2". A number that is absent is 0.
func parseRelease(version string) (r Release) {
	_, _ = fmt.Sscanf(version, "%d.%d", &r.Major, &r.Minor)
	return r
}
