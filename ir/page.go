package ir

// A Page is one man page, with all that it includes.
type Page struct {
	// Name is that of the procedure which the page is filed under. Like every
	// name in the IR it holds only ASCII letters, digits and underscores.
	Name string
	File string
	// Procedures are in the page's order.
	Procedures []*Procedure
	// Entries are the items of the parameter lists, which the procedures share.
	Entries []Entry
	// Callbacks are the function types that the page defines with typedef.
	Callbacks []*Procedure
	// Slips are faults of syntax that the parser read past, such as a missing comma.
	Slips []Diagnostic
}

// An Entry is an item of a parameter list.
type Entry struct {
	Name string
	// Direction is empty under a heading that gives none.
	Direction Direction
	Doc       string
	Pos       Pos
}
