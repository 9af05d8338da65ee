package plan

import (
	"slices"

	"github.com/mpigen/mpigen/ir"
)

// Code is a fragment of Go. A name that follows libmpi, fortran, unsafe, mpi or
// mpit and a dot belongs to that package, whichever package the fragment goes into.
type Code string

// The generated packages.
const (
	Typed     = "mpi"
	Tools     = "mpit"
	Extension = "mpix"
	Fortran   = "mpif"
	F08       = "mpif08"
)

// A Plan is all that is to be generated.
type Plan struct {
	Bindings []*Binding
	Wrappers []*Wrapper
	// Procedures are those that are bound, in any form, by the signatures that were used.
	Procedures []*ir.Procedure
	// Added names the procedures that no page gave, and that the package needs to be of use.
	Added  []string
	Vendor Vendor
	// Warnings are about pages that were bound all the same; Refusals about those that were not.
	Warnings, Refusals []ir.Diagnostic
}

// Has reports whether any procedure is bound in a typed package.
func (p *Plan) Has(pkg string) bool {
	return slices.ContainsFunc(p.Bindings, func(b *Binding) bool { return b.Package == pkg })
}

// A Var is a parameter or a result.
type Var struct {
	Name string
	Type Code
}

// A Func is the declaration of a generated function or method.
type Func struct {
	Package, Chapter, Name string
	// Covers names the MPI procedures that it stands for, its own first.
	Covers          []string
	Doc             []Paragraph
	Receiver        *Var
	TypeParams      []string
	Params, Results []Var
	// These are facts of the procedure, as in its descriptor.
	Collective, Local, Persistent bool
}

// A Paragraph is part of a doc comment.
type Paragraph struct {
	Style Style
	Text  string
}

// A Style says how a paragraph is set.
type Style int

// The styles.
const (
	Prose Style = iota
	Item
	Heading
)

// A Binding is a procedure in the typed API. Its marshalling exists only here.
type Binding struct {
	Func
	Descriptor *Descriptor
	Why        Explanation
	// Direct, if set, is the whole body: an expression that gives the results.
	Direct Code
	// Otherwise the body runs Put, and then Get if Invoke is true, and GetEvenIfFailed if the library was called.
	Put, Get, GetEvenIfFailed []Code
	Invoke                    Code
}

// A Wrapper is a procedure in a Fortran-style package. It calls the typed API.
type Wrapper struct {
	Func
	// Checks are expressions that give an error if arrays are too short for the call.
	Checks []Code
	// Stages says that Call needs a variable staging, for copies of its buffers.
	Stages bool
	// Call gives the values that Got names. With none named, it is what the function returns.
	Call Code
	Got  []string
	// Always runs after the call, and OnSuccess if it did not fail.
	Always, OnSuccess []Code
	// Report passes on err. It is empty if the procedure has no ierror.
	Report Code
}
