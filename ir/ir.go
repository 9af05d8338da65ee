// Package ir is the model of what MPI man pages say: procedures, their forms in
// each language, and where in a page each fact stands. It judges nothing.
package ir

// A Direction says whether a procedure reads a parameter, writes it, or both.
type Direction string

// The directions.
const (
	In    Direction = "in"
	Out   Direction = "out"
	InOut Direction = "inout"
)

// A Syntax is a language in which a page declares a procedure.
type Syntax string

// The syntaxes.
const (
	C       Syntax = "c"
	Fortran Syntax = "fortran"
	F08     Syntax = "f08"
	CXX     Syntax = "cxx"
)

// A Procedure is one C procedure with its other forms. A large-count form
// (MPI_Send_c) is a Procedure of its own, which holds the large F08 overload.
type Procedure struct {
	Name string `json:"name"`
	Pos  Pos    `json:"pos"`
	// Syntaxes lists the languages that the page declares the procedure in.
	Syntaxes []Syntax `json:"syntaxes"`
	// Returns is empty for a procedure that only Fortran has.
	Returns string `json:"returns"`
	// Params are the C parameters in order.
	Params []Param `json:"params"`

	Fortran *Subroutine `json:"fortran,omitempty"`
	F08     *Subroutine `json:"f08,omitempty"`
	CXX     []Method    `json:"cxx,omitempty"`

	// Summary is the procedure's line in NAME, without the name and the dash.
	Summary string `json:"summary,omitempty"`
	// Description holds the page's DESCRIPTION as plain text, a paragraph each.
	Description []string `json:"description,omitempty"`
	// Errors holds the page's notes on errors, likewise.
	Errors []string `json:"errors,omitempty"`

	Facts Facts `json:"facts,omitempty"`
	// Fault is the first statement about the procedure that could not become a fact.
	Fault *Diagnostic `json:"-"`
}

// A Param is a parameter of a C prototype.
type Param struct {
	// Name is empty for "..." and where the page gives none.
	Name string `json:"name"`
	// CType is spelled one way: "int", "const void*", "char***", "const int[]",
	// "int[][3]", "MPI_User_function*" or "...".
	CType     string    `json:"ctype"`
	Direction Direction `json:"direction,omitempty"`
	// Doc is the parameter's entry in the page's lists.
	Doc   string `json:"doc,omitempty"`
	Facts Facts  `json:"facts,omitempty"`
	Pos   Pos    `json:"pos"`
	// Entry is where Doc comes from, or nil if no list has the parameter.
	Entry *Entry `json:"-"`
}

// A Subroutine is the Fortran or Fortran 2008 form of a procedure.
type Subroutine struct {
	Name string `json:"name"`
	// Result is the type of a function, and empty for a subroutine.
	Result string `json:"result,omitempty"`
	// Args are the dummy arguments in order, ierror among them.
	Args []Arg `json:"args"`
	Pos  Pos   `json:"pos"`
}

// An Arg is a Fortran dummy argument.
type Arg struct {
	Name string `json:"name"`
	// Type has no spaces and upper-case keywords: "INTEGER", "LOGICAL",
	// "INTEGER(KIND=MPI_ADDRESS_KIND)", "TYPE(MPI_Comm)", "<type>",
	// "DOUBLEPRECISION", "EXTERNAL". It is empty where the page declares none.
	Type string `json:"type"`
	// Dims is an array's shape without parentheses: "*", "count", "3,*", "..".
	Dims string `json:"dims,omitempty"`
	// Intent is empty where the page declares none.
	Intent       Direction `json:"intent,omitempty"`
	Optional     bool      `json:"optional,omitempty"`
	Asynchronous bool      `json:"asynchronous,omitempty"`
	Pos          Pos       `json:"pos"`
}

// A Method is a C++ form of a procedure.
type Method struct {
	// Name is qualified as the page has it: "MPI::Win::Put".
	Name    string `json:"name"`
	Returns string `json:"returns"`
	// Params have no direction.
	Params []Param `json:"params"`
	Const  bool    `json:"const,omitempty"`
	Pos    Pos     `json:"pos"`
}
