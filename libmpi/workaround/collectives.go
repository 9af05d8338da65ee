package workaround

// PersistentTreesFail is a fault of the algorithms that pass blocks on through other ranks.
var PersistentTreesFail = add(Row{
	Name:   "persistent-trees-fail",
	Fault:  "`GatherInit` and `AllgatherInit` send what their buffers held before the start, and `ScatterInit` hangs on four ranks.",
	In:     in(mpich.before(4, 3), mvapich),
	Remedy: "The forms with displacements stand in. Beside a C rank, the call is refused.",
	Test:   "tests/jobs TestPersistentCollectivesOnFourRanks",
})
