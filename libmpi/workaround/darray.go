package workaround

// CyclicRowsMisplaced would make files and messages wrong without an error.
var CyclicRowsMisplaced = add(Row{
	Name:   "cyclic-rows-misplaced",
	Fault:  "`CreateDarray` picks the wrong elements if a dimension is cyclic in blocks, and one that varies faster is distributed by block.",
	In:     in(mpich.before(4, 0)),
	Remedy: "Such a datatype is refused.",
	Test:   "tests/messaging TestTypeMaps//randomDatatypes",
})
