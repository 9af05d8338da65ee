package identity

import (
	"regexp"
	"strings"
)

// A Vendor is the name of an MPI implementation.
type Vendor string

// The vendors that are known. The last three derive from MPICH.
const (
	OpenMPI   Vendor = "Open MPI"
	MPICH     Vendor = "MPICH"
	IntelMPI  Vendor = "Intel MPI"
	CrayMPICH Vendor = "Cray MPICH"
	MVAPICH   Vendor = "MVAPICH"
)

// An Identity says what a library is. For one that is not known, only Version is set.
type Identity struct {
	Version string // for messages, such as "Cray MPICH 8.1.28.29"
	Vendor  Vendor
	Release Release // in the vendor's own numbering
	// Base is OpenMPI or MPICH: the vendor itself, or the one whose code it derives from.
	Base        Vendor
	BaseRelease Release
}

// vendors lists how libraries describe themselves. The group of each pattern is the version.
var vendors = []struct {
	vendor, base Vendor
	pattern      string
}{
	{IntelMPI, MPICH, `^Intel\(R\) MPI Library (\d[\w.]*)`},
	{CrayMPICH, MPICH, `CRAY MPICH version (\d[\w.]*)`},
	{MVAPICH, MPICH, `^MVAPICH[^:]* Version\s*:\s*(\d[\w.]*)`},
	{MPICH, MPICH, `^MPICH Version:\s*(\d[\w.]*)`},
	{OpenMPI, OpenMPI, `^Open MPI v(\d[\w.]*)`},
}

// bases lists the MPICH release beneath a derived library, from one of its major releases on.
var bases = []struct {
	vendor Vendor
	since  int
	base   Release
}{
	{IntelMPI, 0, Release{3, 1}},
	{IntelMPI, 2019, Release{3, 3}},
	{IntelMPI, 2021, Release{3, 4}},
	{CrayMPICH, 0, Release{3, 2}},
	{CrayMPICH, 8, Release{3, 4}},
	{MVAPICH, 0, Release{3, 2}},
	{MVAPICH, 3, Release{3, 4}},
	{MVAPICH, 4, Release{4, 3}},
}

// Of identifies a library by what its MPI_Get_library_version says.
func Of(description string) Identity {
	for _, v := range vendors {
		if m := regexp.MustCompile(v.pattern).FindStringSubmatch(description); m != nil {
			release := parseRelease(m[1])
			return Identity{string(v.vendor) + " " + m[1], v.vendor, release, v.base, baseRelease(v.vendor, release, description)}
		}
	}
	headline, _, _ := strings.Cut(description, "\n")
	return Identity{Version: headline}
}

func baseRelease(vendor Vendor, release Release, description string) Release {
	if _, stated, ok := strings.Cut(description, "(ANL base "); ok {
		return parseRelease(stated)
	}
	base := release
	for _, b := range bases {
		if b.vendor == vendor && b.since <= release.Major {
			base = b.base
		}
	}
	return base
}
