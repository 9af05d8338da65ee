package abi

import (
	"slices"

	"github.com/mpigen/mpigen/libmpi/identity"
)

// A Constant is a named value of the MPI standard.
type Constant struct {
	Name  string // as in C
	Type  string // the Go type's name, "Pointer" for a sentinel address, or "int"
	Value int    // in the standard ABI
}

// Constants lists the C constants of MPI 5.0, grouped by type. The predefined
// callbacks are left out.
var Constants = slices.Concat(handles, enumerations, others)

// A Family is a set of libraries that share a binary interface.
type Family int

// The supported families.
const (
	OpenMPI  Family = iota + 1
	MPICH           // MPICH and the libraries derived from it
	Standard        // the ABI of MPI 5.0
)

func (f Family) String() string {
	switch f {
	case OpenMPI:
		return "Open MPI"
	case MPICH:
		return "MPICH"
	case Standard:
		return "standard"
	}
	return "unknown"
}

// Table returns the family's binary interface, or nil for an unknown family.
func (f Family) Table() *Table {
	switch f {
	case OpenMPI:
		return &openmpi
	case MPICH:
		return &mpich
	case Standard:
		return &standard
	}
	return nil
}

// A StatusLayout gives the size of MPI_Status and the offsets of its public
// fields, in bytes.
type StatusLayout struct{ Size, Source, Tag, Error int }

// A Table is the binary interface of a family, over a range of its releases.
type Table struct {
	Oldest, Newest identity.Release // the releases whose headers were read
	HandleSize     int              // in bytes; MPI_File and the MPI_T handles always take 8
	Status         StatusLayout
	definitions    []Definition // those of a later release come later
}

// A Definition says how a header defines a constant, from one release on.
type Definition struct {
	Name   string
	Since  identity.Release
	Kind   Kind
	Value  int    // of a Literal
	Symbol string // of an Address or a Variable
}

// A Kind says where a constant's value is found.
type Kind int

// The kinds of definition.
const (
	Absent   Kind = iota // the release lacks the constant
	Literal              // in the header
	Address              // it is the address of a symbol
	Variable             // it is the pointer stored at a symbol
)

// Definitions returns the constants that a release has, by name. A
// release older than the table is taken for its oldest.
func (t *Table) Definitions(release identity.Release) map[string]Definition {
	release = slices.MaxFunc([]identity.Release{release, t.Oldest}, identity.Release.Compare)
	byName := make(map[string]Definition, len(t.definitions))
	for _, d := range t.definitions {
		switch {
		case d.Since.Compare(release) > 0:
		case d.Kind == Absent:
			delete(byName, d.Name)
		default:
			byName[d.Name] = d
		}
	}
	return byName
}

// v keeps the rows of the tables short.
func v(major, minor int) identity.Release { return identity.Release{Major: major, Minor: minor} }
