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

// A Procedure is one C procedure with its other forms. A large-count form
// (MPI_Send_c) is a Procedure of its own, which holds the large F08 overload.
type Procedure struct {
	Name    string `json:"name"`
	Pos     Pos    `json:"pos"`
	Returns string `json:"returns"`
	// Params are the C parameters in order.
	Params []Param `json:"params"`

	Fortran *Subroutine `json:"fortran,omitempty"`
	F08     *Subroutine `json:"f08,omitempty"`

	// Summary is the procedure's line in NAME, without the name and the dash.
	Summary string `json:"summary,omitempty"`
	// Description holds the page's DESCRIPTION as plain text, a paragraph each.
	Description []string `json:"description,omitempty"`
}

// A Param is a parameter of a C prototype.
type Param struct {
	Name string `json:"name"`
	// CType is spelled one way: "int", "const void*", "char***", "const int[]",
	// "int[][3]", "MPI_User_function*" or "...".
	CType     string    `json:"ctype"`
	Direction Direction `json:"direction"`
	// Doc is the parameter's entry in the page's lists.
	Doc string `json:"doc,omitempty"`
	Pos Pos    `json:"pos"`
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
	// "INTEGER(KIND=MPI_ADDRESS_KIND)", "TYPE(MPI_Comm)", "<type>".
	Type string `json:"type"`
	// Dims is an array's shape without parentheses: "*", "count", "3,*", "..".
	Dims string `json:"dims,omitempty"`
	// Intent is empty where the page declares none.
	Intent       Direction `json:"intent,omitempty"`
	Optional     bool      `json:"optional,omitempty"`
	Asynchronous bool      `json:"asynchronous,omitempty"`
	Pos          Pos       `json:"pos"`
}
