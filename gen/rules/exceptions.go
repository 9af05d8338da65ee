package rules

import "strings"

// An Exception binds procedures in a way that no fact describes. Its rules come before the
// general ones, which still take the other parameters. They need no names.
type Exception struct {
	// Procedures lists the names, apart by spaces.
	Procedures string
	Reason     string
	Rules      []Rule
}

// Names returns the names of the procedures.
func (e *Exception) Names() []string { return strings.Fields(e.Procedures) }

func except(procedures, reason string, rules ...Rule) Exception {
	for i := range rules {
		rules[i].Name = reason
	}
	return Exception{procedures, reason, rules}
}

// Exceptions is the table of the procedures whose behaviour is written by hand.
var Exceptions = []Exception{
	// Starting and ending.
	except("MPI_Init", "loads the library and starts it on one thread", Rule{Direct: "libmpi.Init()", FortranCall: "fortran.Init()"}),
	except("MPI_Init_thread", "loads the library and starts it on one thread", Rule{
		Match: "int enum, int* enum", In: list(typed(0, "api.ThreadLevel")), Out: list(untyped(1, 0, "api.ThreadLevel")), Direct: "libmpi.InitThread($0)",
		FortranCall: "fortran.InitThread($0)",
	}),
	except("MPI_Finalize", "ends the library on the thread that started it", Rule{Direct: "libmpi.Finalize()"}),
	except("MPI_Abort", "must not wait for a call that never returns", Rule{Invoke: "c.InvokeAbort()"}),
	except("MPI_Session_init", "may be what starts the library", Rule{Invoke: "c.InvokeSessionInit(0)"}, made("", ">Session*", "c.GotSession(@0)")),
	except("MPI_Session_finalize", "may be what ends the library", Rule{Invoke: "c.InvokeSessionFinalize()"}),
	except("MPI_Session_get_nth_pset", "the index is checked against the number of sets", Rule{
		Match: "int, int*, char*", In: list(integer(0)), Out: one("$2", "string", "fortran.SetSizedString($1, $2, #0)"),
		Put: "process.PsetIndex(c, @0, $0)\nc.StringRoom(@1)\nc.OutString(@2)", Get: "$2 = c.GotString(@2)",
	}),
	except("MPI_Abi_get_fortran_booleans", "a logical has a size that the caller chooses", Rule{
		Match: "int, void*, void*", In: list(integer(0)), FortranTypes: ", *bool, *bool",
		Out: list(Value{"$1", "[]byte", "fortran.Set($1, fortran.Truth(#0))"}, Value{"$2", "[]byte", "fortran.Set($2, fortran.Truth(#1))"}),
		Put: "convert.OutLogicals(c, @0, $0)", Get: "$1, $2 = c.GotBytes(@1), c.GotBytes(@2)",
	}),
	except("MPI_Abi_set_fortran_booleans", "a logical has a size that the caller chooses", Rule{
		Match: "int, void*, void*", FortranTypes: ", bool, bool", Put: "convert.Logicals(c, @0, $1, $2)",
		In: list(Value{"$1", "[]byte", "fortran.Logical($1, $0)"}, Value{"$2", "[]byte", "fortran.Logical($2, $0)"}),
	}),

	// Errors and info objects.
	except("MPI_Error_class", "a class that Go has added is its own class", Rule{
		Match: "_int, >int*", Out: list(untyped(1, 0, "api.ErrorCode")), Put: "c.Out(@1)", Get: "$1 = c.GotClassOf(@1, $0)",
	}),
	except("MPI_Error_string", "the Fortran styles have only the code, and keep the explanation for it", Rule{
		Match: "_int, char*, int*", Put: "c.OutString(@1)\nc.Out(@2)", Get: "$1 = c.GotString(@1)",
		Out: one("$1", "string", "#0 = fortran.Explained($0, #0)\nfortran.Set($1, #0)\nfortran.Set($2, len(#0))"),
	}),
	except("MPI_Add_error_class", "a class that Go has added is its own class", Rule{
		Match: ">int*", Out: list(untyped(0, 0, "api.ErrorCode")), Put: "c.Out(@0)", Get: "$0 = c.GotAddedClass(@0)",
	}),
	except("MPI_Info_delete", "the key must be present", input("", "char*", stripped(0), "infokeys.PresentKey(c, @0, $0)")),
	except("MPI_Info_get_nthkey", "the index is checked against the number of keys", input("", "int", integer(0), "infokeys.KeyIndex(c, @0, $0)")),
	except("MPI_Info_get", "Go gets the whole value, and Fortran as much as it asks for", Rule{
		Match: "int, char*, bool*", Out: list(Value{"$1", "string", "if #1 { fortran.SetString($1, #0, $0) }"}, result(2, 1, "bool")),
		Put: "c.InfoValueRoom(@0)\nc.OutString(@1)\nc.Out(@2)", Get: "$1, $2 = c.GotString(@1), c.GotBool(@2)",
	}),
	except("MPI_Info_get_string", "Go gets the whole value, and Fortran as much as it asks for", Rule{
		Match: "int*, char*, bool*", Out: list(Value{"$1", "string", "if #1 { fortran.SetSizedString($0, $1, #0) }"}, result(2, 1, "bool")),
		Put: "c.StringRoom(@0)\nc.OutString(@1)\nc.Out(@2)", Get: "$1, $2 = c.GotString(@1), c.GotBool(@2)",
	}),

	// Processes.
	except("MPI_Comm_accept MPI_Comm_connect", "only the root's port is checked", Rule{
		Match: "char*, Info, int", In: list(text(0), handle(1, "Info"), integer(2)), Put: "process.Port(c, @0, $0, libmpi.Handle($1), $2)",
	}),
	except("MPI_Comm_spawn", "only the root knows how many error codes come back", Rule{
		Match: "char*, char**, int, Info, int, _Comm, _Comm*, int[]", FortranTypes: ", []string",
		In:  list(text(0), Value{"$1", "[]string", "fortran.Argv($1)"}, integer(2), handle(3, "Info"), integer(4)),
		Put: "process.Spawn(c, @0, @7, $0, $1, $2, libmpi.Handle($3), $4)",
	}, spawned),
	except("MPI_Comm_spawn_multiple", "only the root knows how many error codes come back", Rule{
		Match: "N, char**, char***, int[], Info[], int, _Comm, _Comm*, int[]", FortranTypes: ", []string, [][]string",
		In: list(Value{"$1", "[]string", "fortran.Argv(fortran.Head($1, $0))"}, Value{"argvs", "[][]string", "fortran.Argvs($2, $0)"},
			Value{"$3", "[]int", "fortran.Head($3, $0)"}, Value{"infos", "[]api.Info", handleArray(4, "Info", "fortran.Head($4, $0)").Fortran}, integer(5)),
		Put: "process.SpawnMultiple(c, @0, @8, $1, argvs, $3, libmpi.Handles(infos), $5)",
	}, spawned),

	// Requests and statuses.
	except("MPI_Request_free", "the memory of an active request stays pinned", Rule{
		Match: "Request*", In: list(handleAt(0, "Request")), Invoke: "completion.InvokeRequestFree(c, @0, libmpi.Handle($0))", Always: refresh,
	}),
	except("MPI_Cancel", "another goroutine may be waiting for the request", Rule{
		Match: "Request*", In: list(handleAt(0, "Request")), Invoke: "completion.InvokeCancel(c, @0, libmpi.Handle($0))", FortranTypes: "*{Request}",
	}),
	except("MPI_Grequest_complete", "the request may have been freed already", Rule{
		Match: "Request", In: list(handle(0, "Request")), Put: "completion.Completing(c, @0, libmpi.Handle($0))", Get: "completion.FreeIfAbandoned(c, libmpi.Handle($0))",
	}),
	except("MPI_Recv", "Finalize may have to interrupt it", Rule{Invoke: "pointtopoint.InvokeRecv(c)"}),
	except("MPI_Probe", "Finalize may have to interrupt it", Rule{Invoke: "pointtopoint.InvokeProbe(c, false)"}),
	except("MPI_Mprobe", "Finalize may have to interrupt it", Rule{Invoke: "pointtopoint.InvokeProbe(c, true)"}),
	except("MPI_Waitall", "some libraries need a workaround", Rule{Invoke: "completion.InvokeWaitall(c)"}),
	except("MPI_Testall", "some libraries need a workaround", Rule{Invoke: "completion.InvokeTestall(c)"}),
	except("MPI_Bsend_init", "some libraries need a workaround", made("", ">Request*", "completion.GotBuffered(c, @0)")),
	except("MPI_Isendrecv", "some libraries need a workaround", Rule{Invoke: "pointtopoint.InvokeIsendrecv(c, 5, 8)"}),
	except("MPI_Sendrecv_replace", "some libraries need a workaround", receivedAsBytes),
	except("MPI_Isendrecv_replace", "some libraries need a workaround", receivedAsBytes, Rule{Invoke: "pointtopoint.InvokeIsendrecv(c, 0, 5)"}),
	except("MPI_Get_count", "some libraries need a workaround", Rule{
		Match: "_Datatype, wide*", Out: list(result(1, 0, "int")), Put: "c.PreferLarge()\nc.Out(@1)", Get: "$1 = c.GotCount(@1, libmpi.Handle($0))",
	}),
	except("MPI_Status_f2f08", "the Fortran styles convert their own statuses", copyStatus("*fortran.Status, *fortran.Status08")),
	except("MPI_Status_f082f", "the Fortran styles convert their own statuses", copyStatus("*fortran.Status08, *fortran.Status")),
	except("MPI_Psend_init", "the buffer is divided into partitions", partitioned("true")),
	except("MPI_Precv_init", "the buffer is divided into partitions", partitioned("false")),
	except("MPI_Pready", "partitions are checked against the request", Rule{Match: "_int", Put: "pointtopoint.Partitions(c, true, $0)"}),
	except("MPI_Parrived", "partitions are checked against the request",
		input("", "Request", handle(0, "Request"), "pointtopoint.OnArrival(c, @0, libmpi.Handle($0))"), Rule{Match: "_int", Put: "pointtopoint.Partitions(c, false, $0)"}),
	except("MPI_Pready_range", "partitions are checked against the request", Rule{Match: "_int, _int", Put: "pointtopoint.PartitionRange(c, $0, $1)"}),
	except("MPI_Pready_list", "partitions are checked against the request", Rule{Match: "_int[]", Put: "pointtopoint.Partitions(c, true, $0...)"}),

	// Collectives.
	except("MPI_Op_free", "reductions under way keep the operation", Rule{Invoke: "reduction.InvokeOpFree(c)"}),
	except("MPI_Op_create", "the function is a generic closure", Rule{
		Match: "User_function*, bool, Op*", TypeParams: []string{"T"},
		In: list(Value{"combine", "func(in, inout []T)", ""}, plain(1, "bool")), Out: list(newHandle(2, 0, "Op")),
		Direct:       "reduction.OpCreate[api.Op](reduction.Reduce(combine), $1)",
		FortranTypes: "func(invec,inoutvec []T,length int,datatype {Datatype})", FortranCall: "reduction.OpCreate[api.Op](fortran.Reduction($0), $1)",
	}),

	// Datatypes.
	except("MPI_Type_contiguous", "a large count is built from smaller datatypes", Rule{Match: "wide", In: list(integer(0)), Invoke: "datatypes.InvokeContiguous(c, $0)"}),
	except("MPI_Type_vector", "its extent must not overflow", Rule{Match: "_N, _N, _N", Put: "datatypes.Strided(c, $0, $1, $2)"}),
	except("MPI_Type_create_hvector", "its extent must not overflow", Rule{Match: "_N, _N, _Aint", Put: "datatypes.Blocks(c, $0, $1, $2)"}),
	except("MPI_Type_create_resized", "its extent must not overflow", Rule{Match: "_Aint, _Aint", Put: "datatypes.Bounds(c, $0, $1)"}),
	except("MPI_Type_indexed", "its extent must not overflow", Rule{Match: "_wide[], _wide[]", Put: "datatypes.Scattered(c, $0, $1, false)"}),
	except("MPI_Type_create_hindexed", "its extent must not overflow", Rule{Match: "_wide[], _Aint[]", Put: "datatypes.Scattered(c, $0, $1, true)"}),
	except("MPI_Type_create_indexed_block", "its extent must not overflow", Rule{Match: "_wide, _wide[]", Put: "datatypes.Scattered(c, []int{$0}, $1, false)"}),
	except("MPI_Type_create_hindexed_block", "its extent must not overflow", Rule{Match: "_wide, _Aint[]", Put: "datatypes.Scattered(c, []int{$0}, $1, true)"}),
	except("MPI_Type_create_struct", "its extent must not overflow", Rule{Match: "_wide[], _Aint[], _Datatype[]", Put: "datatypes.Fields(c, $0, $1, libmpi.Handles($2))"}),
	except("MPI_Type_create_subarray", "the part must lie within the array", Rule{Match: "_wide[], _wide[], _wide[]", Put: "datatypes.Subarray(c, $0, $1, $2)"}),
	except("MPI_Type_create_darray", "the distribution must suit the grid", Rule{
		Match: "int, int, length, wide[], int[], int[], int[]", Need: []string{"$2, len($3), len($4), len($5), len($6)"},
		In: list(integer(0), integer(1), head(3, "[]int", 2), Value{"$4", "[]api.Distribution", "fortran.Enums[api.Distribution]($4[:$2])"},
			head(5, "[]int", 2), head(6, "[]int", 2)),
		Put: `c.Int(@0, $0)
			c.Below(@1, $1, $0, errs.ErrRank)
			c.Length(@2, len($3), len($4), len($5), len($6))
			c.Wides(@3, $3)
			libmpi.Enums(c, @4, enums.Distribution, $4)
			datatypes.Distributed(c, @5, $0, $3, $4, $5, $6)
			c.Ints(@6, $6)`,
	}),
	except("MPI_Type_size", "the handle keeps it", Rule{Match: "wide*", Out: list(result(0, 0, "int")), Invoke: "!c.Failed()", Get: "$0 = datatypes.KnownSize(c)"}),
	except("MPI_Type_dup", "the copy is committed if the original is", made("", ">Datatype*", "datatypes.GotDuplicate(c, @0)")),
	except("MPI_Type_create_f90_integer", "the result is predefined, and reduces as an integer", made("", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_INTEGER")`)),
	except("MPI_Type_create_f90_real MPI_Type_match_size", "the result is predefined, and reduces as a real", made("", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_REAL")`)),
	except("MPI_Type_create_f90_complex", "the result is predefined, and reduces as a complex", made("", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_COMPLEX")`)),
	except("MPI_Type_get_value_index", "the result is predefined, and reduces as a pair", made("", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_2INT")`)),
	except("MPI_Type_get_envelope", "the large-count form has one more parameter", Rule{
		Match: "N*, N*, N*, int*", Invoke: "got, ok := datatypes.InvokeEnvelope(c); ok",
		Out: list(result(0, 0, "int"), result(1, 1, "int"), Value{"numLargeCounts", "int", `err = fortran.NoLargeCounts("MPI_Type_get_envelope", #2)`},
			result(2, 3, "int"), untyped(3, 4, "api.Combiner")),
		Get: "$0, $1, numLargeCounts, $2, $3 = got.Integers, got.Addresses, got.LargeCounts, got.Datatypes, api.Combiner(got.Combiner)",
	}),
	except("MPI_Type_get_contents", "the large-count form has two more parameters", Rule{
		Match: "N, N, N, int[], Aint[], Datatype[]", Invoke: "got, ok := datatypes.InvokeContents(c); ok",
		Need: []string{"$0, len($3)", "$1, len($4)", "$2, len($5)"},
		Out: list(upTo(3, 0, 0, "[]int"), upTo(4, 1, 1, "[]int"),
			Value{"largeCounts", "[]int", "err = fortran.ContentsFit(len(#2), len(#0) <= $0 && len(#1) <= $1 && len(#3) <= $2)"},
			Value{"$5", "[]api.Datatype", "fortran.SetHandles(libmpi.KindDatatype, $5[:$2], libmpi.Handles(#3))"}),
		Get: "$3, $4, largeCounts, $5 = got.Integers, got.Addresses, got.LargeCounts, libmpi.Typed[api.Datatype](got.Datatypes)",
	}),
	except("MPI_Get_address", "the memory is not touched", input("", "void*", memory(0), "c.Address(@0, $0)")),
	except("MPI_Aint_add", "libraries have it only as a macro", arithmetic("address", "$0 + $1")),
	except("MPI_Aint_diff", "libraries have it only as a macro", arithmetic("displacement", "$0 - $1")),

	// Groups, communicators and topologies.
	except("MPI_Group_translate_ranks", "ranks may be MPI_PROC_NULL, and results MPI_UNDEFINED", Rule{
		Match: "length, int[], _Group, int[]", In: list(head(1, "[]int", 0)), Out: one("$3", "[]int", "copy($3, #0)"),
		Need: []string{"$0, len($1), len($3)"}, Put: "process.Peers(c, @0, $1)\nc.OutInts(@3, len($1))", Get: "$3 = c.GotRanks(@3)",
	}),
	except("MPI_Comm_free", "some libraries need a workaround", Rule{Put: "c.KeepForCollectives()"}),
	except("MPI_Intercomm_create", "only the leader's peer is checked", Rule{
		Match: "int, Comm, int, int", In: list(integer(0), handle(1, "Comm"), integer(2), integer(3)), Put: "process.Leaders(c, @0, $0, libmpi.Handle($1), $2, $3)",
	}),
	except("MPI_Comm_create_from_group", "some libraries need a workaround", Rule{Invoke: "process.InvokeFromGroups(c)"}),
	except("MPI_Intercomm_create_from_groups", "the remote leader is a rank of the other group", Rule{Invoke: "process.InvokeFromGroups(c)"}, Rule{
		Match: "Group !receiver, int", In: list(handle(0, "Group"), integer(1)), Put: "process.PeerIn(c, @0, libmpi.KindGroup, libmpi.Handle($0), $1)",
	}),
	except("MPI_Cart_create", "the grid must fit the group", grid),
	except("MPI_Cart_map", "the grid must fit the group", grid, mapped("_int[], _bool[]", "$0...")),
	except("MPI_Cart_get", "the topology gives the lengths", Rule{
		Match: "int, int[], bool[], int[]", Out: list(upTo(1, 0, 0, "[]int"), upTo(2, 0, 1, "[]bool"), upTo(3, 0, 2, "[]int")),
		Need: []string{"$0, len($1), len($2), len($3)"}, Put: "topology.OutPerDimension(c, @0, 3)", Get: "$1, $2, $3 = c.GotInts(@1), c.GotBools(@2), c.GotInts(@3)",
	}),
	except("MPI_Cart_coords", "the topology gives the length", Rule{
		Match: "int, int[]", Out: list(upTo(1, 0, 0, "[]int")), Need: []string{"$0, len($1)"}, Put: "topology.OutPerDimension(c, @0, 1)", Get: "$1 = c.GotInts(@1)",
	}),
	except("MPI_Cart_shift", "the direction is one of the dimensions", input("", "_Comm, int", integer(1), "c.Below(@1, $1, topology.Dimensions(c), errs.ErrDims)")),
	except("MPI_Dims_create", "the given sizes must divide the number of nodes", Rule{
		Match: "int, length, int[]", In: list(integer(0), head(2, "[]int", 1)), Out: one("filled", "[]int", "copy($2, #0)"),
		Need: []string{"$1, len($2)"}, Put: "topology.Factors(c, @0, $0, $2)", Get: "filled = c.GotInts(@2)",
	}),
	except("MPI_Graph_create", "the index gives the number of edges", graph),
	except("MPI_Graph_map", "the index gives the number of edges", graph, mapped("_int[], _int[]", "len($0)")),
	except("MPI_Graph_get", "the topology gives the lengths", Rule{
		Match: "int, int, int[], int[]", Out: list(upTo(2, 0, 0, "[]int"), upTo(3, 1, 1, "[]int")),
		Need: []string{"$0, len($2)", "$1, len($3)"}, Put: "topology.OutGraph(c, @0)", Get: "$2, $3 = c.GotInts(@2), c.GotInts(@3)",
	}),
	except("MPI_Graph_neighbors", "the topology gives the length", Rule{
		Match: "int, int, int[]", In: list(integer(0)), Out: list(upTo(2, 1, 0, "[]int")),
		Need: []string{"$1, len($2)"}, Put: "topology.OutGraphNeighbors(c, @0, $0)", Get: "$2 = c.GotInts(@2)",
	}),
	except("MPI_Dist_graph_create", "the degrees give the number of edges, and weights may be absent", Rule{
		Match: "length, int[], int[], int[], int[]", Need: []string{"$0, len($1), len($2)"},
		In: list(head(1, "[]int", 0), head(2, "[]int", 0), plain(3, "[]int"), plain(4, "[]int")), Put: "topology.Adjacency(c, @0, $1, $2, $3, $4)",
	}),
	except("MPI_Dist_graph_create_adjacent", "weights may be absent", Rule{
		Match: "length, int[], int[], length, int[], int[]", Need: []string{"$0, len($1)", "$3, len($4)"},
		In:  list(head(1, "[]int", 0), plain(2, "[]int"), head(4, "[]int", 3), plain(5, "[]int")),
		Put: "topology.Edges(c, @0, $1, $2)\ntopology.Edges(c, @3, $4, $5)\ntopology.SameWeighting(c, @2, @5)",
	}),
	except("MPI_Dist_graph_neighbors", "the topology gives the lengths", Rule{
		Match: "int, int[], int[], int, int[], int[]", Need: []string{"$0, len($1)", "$3, len($4)"},
		Out: list(upTo(1, 0, 0, "[]int"), upTo(2, 0, 1, "[]int"), upTo(4, 3, 2, "[]int"), upTo(5, 3, 3, "[]int")),
		Put: "topology.OutNeighbors(c, @0)", Get: "$1, $2, $4, $5 = c.GotInts(@1), c.GotInts(@2), c.GotInts(@4), c.GotInts(@5)",
	}),

	// Windows and their memory.
	except("MPI_Win_create", "the ranks exchange their bounds", Rule{
		Match: "void*, Aint, wide, _Info, _Comm, Win*",
		In:    one("$0", "api.Buffer", "fortran.Exposed($0, $1, $2)"), Out: list(newHandle(5, 0, "Win")),
		Put: "onesided.Exposed(c, @0, $0)\nonesided.Unit(c, @2, $0)\nc.OutHandle(@5, libmpi.KindWin)", Invoke: "onesided.InvokeWinCreate(c)", Get: "$5 = api.Win(onesided.GotWindow(c, @5, @1))",
	}),
	except("MPI_Win_allocate", "the ranks exchange their bounds", allocatedWindow("onesided.InvokeWinAllocate(c)")),
	except("MPI_Win_allocate_shared", "the ranks exchange their bounds", allocatedWindow("")),
	except("MPI_Win_create_dynamic", "the window has no bounds", made("", ">Win*", "c.GotHandle(@0, libmpi.KindWin)")),
	except("MPI_Win_shared_query", "the memory lives as long as the window", Rule{
		Match: "int, Aint*, wide*, void*", FortranTypes: ", , , *unsafe.Pointer", In: list(integer(0)),
		Out: list(Value{"$3", "api.Memory", "fortran.Set($3, #0.Pointer())\nfortran.Set($1, #0.Len())"}, result(2, 1, "int")),
		Put: "onesided.Shared(c)\nc.Peer(@0, $0)\nc.PreferLarge()\nc.Out(@1)\nc.Out(@2)\nc.Out(@3)",
		Get: "$3, $2 = api.Memory(onesided.GotWindowMemory(c, @3, c.GotWord(@1), libmpi.Handle($on))), c.GotWide(@2)",
	}),
	except("MPI_Win_attach", "the window keeps a list of its regions", Rule{Match: "void*, Aint", In: one("$0", "api.Buffer", "fortran.Sized($0, $1)"), Invoke: "onesided.InvokeAttach(c, @0, $0)"}),
	except("MPI_Win_detach", "the window keeps a list of its regions", Rule{Match: "void*", In: list(memory(0)), Invoke: "onesided.InvokeDetach(c, @0, $0)"}),
	except("MPI_Win_test", "it may or may not close the epoch", Rule{Match: "_bool*", Invoke: "onesided.InvokeWinTest(c, @0)"}),
	except("MPI_Win_free", "no epoch may be open", Rule{Invoke: "onesided.InvokeSync(c, onesided.FreeWindow, " + allTargets + ")"}),
	except("MPI_Alloc_mem", "the memory is an object with bounds", Rule{
		Match: "Aint, _Info, void*", FortranTypes: ", *unsafe.Pointer", In: list(integer(0)), Out: list(allocated(2)),
		Put: "onesided.Allocation(c, @0, $0)\nc.Out(@2)", Get: "$2 = api.Memory(onesided.GotAllocation(c, @2, $0))",
	}),
	except("MPI_Free_mem", "the memory is an object with bounds", Rule{
		Match: "void*", In: one("$0", "api.Memory", "onesided.AllocationAt(fortran.Memory($0))"), Invoke: "onesided.InvokeFreeMem(c, @0, $0)",
	}),

	// Files.
	except("MPI_File_open", "some libraries need a workaround", input("", "char*", text(0), "fileio.PathToOpen(c, @0, $0)")),
	except("MPI_File_close", "no access may be outstanding", Rule{Invoke: "fileio.InvokeClose(c)"}),
	except("MPI_File_set_view", "the file keeps its view, for later checks", Rule{
		Match: "Offset, Datatype, Datatype, _char*", In: list(plain(0, "api.FileOffset"), handle(1, "Datatype"), handle(2, "Datatype")),
		Put: `c.Special(@0, int($0), "MPI_DISPLACEMENT_CURRENT", api.DisplacementCurrent)` + "\nfileio.View(c, @1, libmpi.Handle($1), libmpi.Handle($2))",
		Get: "fileio.Viewed(c, libmpi.Handle($1), libmpi.Handle($2), $3)",
	}),
	except("MPI_Register_datarep", "the callbacks stay for good", Rule{
		Match: "Datarep_conversion_function*, Datarep_conversion_function*, Datarep_extent_function*, void*",
		In: list(Value{"read", "api.Conversion", "fortran.Conversion[api.Datatype]($0, $3)"}, Value{"write", "api.Conversion", "fortran.Conversion[api.Datatype]($1, $3)"},
			Value{"extent", "func(api.Datatype) (int, error)", "fortran.Extent[api.Datatype]($2, $3)"}),
		FortranTypes: "fortran.ConversionFunction[{Datatype}], fortran.ConversionFunction[{Datatype}], fortran.ExtentFunction[{Datatype}], Aint",
		Put:          "fileio.Datarep(c, @0, read, write, extent)", Invoke: "fileio.InvokeRegisterDatarep(c)",
	}),

	// The tools interface.
	except("MPI_T_init_thread", "it is counted", Rule{Invoke: "tools.InvokeToolsInit(c, 0)"}),
	except("MPI_T_finalize", "it is counted", Rule{Invoke: "tools.InvokeToolsFinalize(c)"}),
	except("MPI_T_category_get_cvars", "the category gives the length", listed("Cvars")),
	except("MPI_T_category_get_pvars", "the category gives the length", listed("Pvars")),
	except("MPI_T_category_get_categories", "the category gives the length", listed("Categories")),
	except("MPI_T_category_get_events", "the category gives the length", listed("Events")),
	except("MPI_T_cvar_handle_alloc MPI_T_pvar_handle_alloc", "the object must be of the kind that the variable is about", Rule{
		Match: "int, void*, H*, int*", In: list(integer(0), object), Out: list(newHandle(2, 0, "$H"), result(3, 1, "int")),
		Invoke: "got, n := tools.InvokeVariableAlloc(c, @0, libmpi.Kind$H, $0, object); !c.Failed()", Get: "$2, $3 = api.$H(got), n",
	}),
	except("MPI_T_pvar_handle_free", "the handle must be the session's", Rule{
		Match: "PvarHandle*", In: list(handle(0, "PvarHandle")),
		Put: "tools.Variable(c, @0, libmpi.Handle($0), false)\nc.OnByRef(@0, libmpi.KindPvarHandle, libmpi.Handle($0))", Invoke: "c.InvokeFree()",
	}),
	except("MPI_T_event_get_info", "the length of two arrays goes in and comes out", Rule{
		Match: "Datatype[], Aint[], int*", Out: list(Value{"$0", "[]api.Datatype", ""}, Value{"$1", "[]int", ""}),
		Put: "tools.OutElements(c, @0)", Get: "$0, $1 = tools.GotElements[api.Datatype](c, @0)",
	}),
	except("MPI_T_event_handle_alloc", "the object must be of the kind that the event is about", Rule{
		Match: "int, void*, Info, EventRegistration*", In: list(integer(0), object, handle(2, "Info")), Out: list(newHandle(3, 0, "EventRegistration")),
		Invoke: "got := tools.InvokeEventAlloc(c, @0, $0, object, libmpi.Handle($2)); !c.Failed()", Get: "$3 = api.EventRegistration(got)",
	}),
	except("MPI_T_event_read", "the event's type gives the size", input("", "_int, void*", memory(1), "tools.EventData(c, @1, $0, $1)")),
	except("MPI_T_event_copy", "the event's type gives the size", input("", "void*", memory(0), "tools.EventData(c, @0, tools.WholeEvent, $0)")),
}
