package plan

// datatypeRules cover constructors, decoding and packing.
var datatypeRules = []rule{
	{procs: "type_contiguous", match: "wide", in: list(integer(0)), invoke: "datatypes.InvokeContiguous(c, $0)"},
	{procs: "type_vector", put: "datatypes.Strided(c, count, blocklength, stride)"},
	{procs: "type_create_hvector", put: "datatypes.Blocks(c, count, blocklength, stride)"},
	{procs: "type_create_resized", put: "datatypes.Bounds(c, lb, extent)"},
	{
		procs: "type_indexed", match: "wide, wide[], wide[]", in: list(head(1, "[]int", 0), head(2, "[]int", 0)), need: []string{"$0, len($1), len($2)"},
		put: "c.Length(@0, len($1), len($2))\nc.Counts(@1, $1)\nc.Wides(@2, $2)\ndatatypes.Scattered(c, $1, $2, false)",
	},
	{
		procs: "type_create_hindexed", match: "wide, wide[], Aint[]", in: list(head(1, "[]int", 0), head(2, "[]int", 0)), need: []string{"$0, len($1), len($2)"},
		put: "c.Length(@0, len($1), len($2))\nc.Counts(@1, $1)\nc.Words(@2, $2)\ndatatypes.Scattered(c, $1, $2, true)",
	},
	{
		procs: "type_create_indexed_block", match: "wide, wide, wide[]", in: list(integer(1), head(2, "[]int", 0)), need: []string{"$0, len($2)"},
		put: "c.Length(@0, len($2))\nc.Count(@1, $1)\nc.Wides(@2, $2)\ndatatypes.Scattered(c, []int{$1}, $2, false)",
	},
	{
		procs: "type_create_hindexed_block", match: "wide, wide, Aint[]", in: list(integer(1), head(2, "[]int", 0)), need: []string{"$0, len($2)"},
		put: "c.Length(@0, len($2))\nc.Count(@1, $1)\nc.Words(@2, $2)\ndatatypes.Scattered(c, []int{$1}, $2, true)",
	},
	{
		procs: "type_create_struct", match: "wide, wide[], Aint[], Datatype[]", need: []string{"$0, len($1), len($2), len($3)"},
		in: list(head(1, "[]int", 0), head(2, "[]int", 0), handles(3, "Datatype", "$3[:$0]")),
		put: `c.Length(@0, len($1), len($2), len($3))
			c.Counts(@1, $1)
			c.Words(@2, $2)
			c.Handles(@3, libmpi.KindDatatype, libmpi.Handles($3))
			datatypes.Fields(c, $1, $2, libmpi.Handles($3))`,
	},
	{
		procs: "type_create_subarray", match: "int, wide[], wide[], wide[]", need: []string{"$0, len($1), len($2), len($3)"},
		in:  list(head(1, "[]int", 0), head(2, "[]int", 0), head(3, "[]int", 0)),
		put: "c.Length(@0, len($1), len($2), len($3))\ndatatypes.Subarray(c, $1, $2, $3)\nc.Wides(@1, $1)\nc.Wides(@2, $2)\nc.Wides(@3, $3)",
	},
	{
		procs: "type_create_darray", match: "int, int, int, wide[], int[], int[], int[]", need: []string{"$2, len($3), len($4), len($5), len($6)"},
		in: list(integer(0), integer(1), head(3, "[]int", 2), value{"$4", "[]api.Distribution", "fortran.Enums[api.Distribution]($4[:$2])"},
			head(5, "[]int", 2), head(6, "[]int", 2)),
		put: `c.Int(@0, $0)
			c.Below(@1, $1, $0, errs.ErrRank)
			c.Length(@2, len($3), len($4), len($5), len($6))
			c.Wides(@3, $3)
			libmpi.Enums(c, @4, libmpi.DistributionEnum, $4)
			datatypes.Distributed(c, @5, $0, $3, $4, $5, $6)
			c.Ints(@6, $6)`,
	},
	{
		procs: "type_commit", match: "Datatype*", in: list(handleAt(0, "Datatype")),
		put: "c.OnByRef(@0, libmpi.KindDatatype, libmpi.Handle($0))", get: "c.MarkCommitted()",
	},
	made("type_create_struct", ">Datatype*", "datatypes.GotStruct(c, @0, libmpi.Handles(types))"),
	{procs: "type_size", match: "wide*", out: list(result(0, 0, "int")), invoke: "!c.Failed()", get: "$0 = datatypes.KnownSize(c)"},
	made("type_dup", ">Datatype*", "datatypes.GotDuplicate(c, @0)"),
	made("type_create_f90_integer", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_INTEGER")`),
	made("type_create_f90_real|type_match_size", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_REAL")`),
	made("type_create_f90_complex", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_COMPLEX")`),
	made("type_get_value_index", ">Datatype*", `datatypes.GotPermanent(c, @0, "MPI_2INT")`),
	input("type_create_f90_.*", "int", integer(0), "c.OrUndefined(@0, $0)"),

	{
		procs: "type_get_envelope", match: "N*, N*, N*, int*", invoke: "got, ok := datatypes.InvokeEnvelope(c); ok",
		out: list(result(0, 0, "int"), result(1, 1, "int"), value{"numLargeCounts", "int", `err = fortran.NoLargeCounts("MPI_Type_get_envelope", #2)`},
			result(2, 3, "int"), value{"$3", "api.Combiner", "fortran.Set($3, int(#4))"}),
		get: "$0, $1, numLargeCounts, $2, $3 = got.Integers, got.Addresses, got.LargeCounts, got.Datatypes, api.Combiner(got.Combiner)",
	},
	{
		procs: "type_get_contents", match: "N, N, N, int[], Aint[], Datatype[]", invoke: "got, ok := datatypes.InvokeContents(c); ok",
		need: []string{"$0, len($3)", "$1, len($4)", "$2, len($5)"},
		out: list(upTo(3, 0, 0, "[]int"), upTo(4, 1, 1, "[]int"),
			value{"largeCounts", "[]int", "err = fortran.ContentsFit(len(#2), len(#0) <= $0 && len(#1) <= $1 && len(#3) <= $2)"},
			value{"$5", "[]api.Datatype", "fortran.SetHandles(libmpi.KindDatatype, $5[:$2], libmpi.Handles(#3))"}),
		get: "$3, $4, largeCounts, $5 = got.Integers, got.Addresses, got.LargeCounts, libmpi.Typed[api.Datatype](got.Datatypes)",
	},

	input("get_address", "void*", memory(0), "c.Address(@0, $0)"),
	{procs: "aint_add", match: "Aint, Aint", in: list(integer(0), integer(1)), out: one("address", "int", ""), direct: "$0 + $1", infallible: true},
	{procs: "aint_diff", match: "Aint, Aint", in: list(integer(0), integer(1)), out: one("displacement", "int", ""), direct: "$0 - $1", infallible: true},

	input(".*pack_external.*", "char*", text(0), "datatypes.External(c, @0, $0)"),
	pack("pack", "wide", "false"),
	pack("pack_external", "Aint", "true"),
	unpack("unpack", "wide", "false"),
	unpack("unpack_external", "Aint", "true"),
	{procs: "pack_size", match: "wide, Datatype", in: list(integer(0), handle(1, "Datatype")), put: "datatypes.ToPack(c, @0, $0, libmpi.Handle($1), false)"},
	{procs: "pack_external_size", match: "wide, Datatype", in: list(integer(0), handle(1, "Datatype")), put: "datatypes.ToPack(c, @0, $0, libmpi.Handle($1), true)"},
}

func pack(procs, size, external string) rule {
	return rule{
		procs: procs, match: oneBuffer + ", void*, " + size + ", " + size + "*", need: []string{"$4, fortran.Room($3)"},
		in:  list(triple(0), value{"$3", "[]byte", "fortran.Bytes($3, $4)"}, value{"$5", "int", "fortran.Get($5)"}),
		out: one("next", "int", "fortran.Set($5, #0)"),
		put: "c.Buffer(@0, $0)\ndatatypes.Packed(c, @3, @5, $3, $5, $0, " + external + ")", get: "next = c.GotWord(@5)",
	}
}

func unpack(procs, size, external string) rule {
	return rule{
		procs: procs, match: "void*, " + size + ", " + size + "*, " + oneBuffer, need: []string{"$1, fortran.Room($0)"},
		in:  list(value{"$0", "[]byte", "fortran.Bytes($0, $1)"}, value{"$2", "int", "fortran.Get($2)"}, triple(3)),
		out: one("next", "int", "fortran.Set($2, #0)"),
		put: "c.Buffer(@3, $3)\ndatatypes.Packed(c, @0, @2, $0, $2, $3, " + external + ")", get: "next = c.GotWord(@2)",
	}
}
