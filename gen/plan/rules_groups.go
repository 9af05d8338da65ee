package plan

import "fmt"

// cached is the rule for Rank and Size, which return a plain int.
func cached(what string) rule {
	return rule{
		procs: "(comm|group)_" + local(what), match: "H, >int*", in: list(handle(0, "$H")), out: list(result(1, 0, "int")), infallible: true,
		direct:      "libmpi." + what + "(libmpi.Kind$H, libmpi.Handle($0))",
		fortranCall: "libmpi." + what + "OrError(libmpi.Kind$H, fortran.Handle(libmpi.Kind$H, $0))",
	}
}

// upTo is an output array at parameter k, of which a Fortran caller takes at most parameter limit.
func upTo(k, limit, result int, goType string) value {
	return value{param(k), goType, fmt.Sprintf("copy(fortran.Head($%d, $%d), #%d)", k, limit, result)}
}

// groupRules cover groups, communicators and topologies.
var groupRules = []rule{
	cached("Rank"),
	cached("Size"),
	{procs: "group_(in|ex)cl", match: "int, int[]", in: list(head(1, "[]int", 0)), need: []string{"$0, len($1)"}, put: "process.Subset(c, @0, $1)"},
	{procs: "group_range_(in|ex)cl", match: "int, int[][3]", in: list(head(1, "[][3]int", 0)), need: []string{"$0, len($1)"}, put: "process.Ranges(c, @0, $1)"},
	{
		procs: "group_translate_ranks", match: "int, int[], _, int[]", in: list(head(1, "[]int", 0)), out: list(copied(3, 0, "[]int")),
		need: []string{"$0, len($1), len($3)"}, put: "process.Peers(c, @0, $1)\nc.OutInts(@3, len($1))", get: "$3 = c.GotRanks(@3)",
	},

	input("comm_split", "int color", integer(0), "c.OrUndefined(@0, $0)"),
	input("comm_create(_group)?", "Group", handle(0, "Group"), "process.Subgroup(c, @0, libmpi.Handle($0))"),
	{procs: "comm_free", put: "c.KeepForCollectives()"},
	{procs: "comm_remote_(size|group)|intercomm_merge", put: "c.Inter()"},
	{procs: "comm_create_group|win_(create|allocate|allocate_shared|create_dynamic)|file_open", put: "c.Intra()"},
	{
		procs: "intercomm_create", match: "int, Comm, int, int", in: list(integer(0), handle(1, "Comm"), integer(2), integer(3)),
		put: "process.Leaders(c, @0, $0, libmpi.Handle($1), $2, $3)",
	},
	{
		procs: "intercomm_create_from_groups", match: "int, Group, int", in: list(integer(0), handle(1, "Group"), integer(2)),
		put: "c.Member(@0, $0, errs.ErrRank)\nprocess.PeerIn(c, @1, libmpi.KindGroup, libmpi.Handle($1), $2)",
	},

	{
		procs: "cart_(create|map)", match: "int, int[], bool[]", in: list(head(1, "[]int", 0), head(2, "[]bool", 0)),
		need: []string{"$0, len($1), len($2)"}, put: "topology.Grid(c, @0, $1, $2)",
	},
	{
		procs: "cart_get", match: "int, int[], bool[], int[]", out: list(upTo(1, 0, 0, "[]int"), upTo(2, 0, 1, "[]bool"), upTo(3, 0, 2, "[]int")),
		need: []string{"$0, len($1), len($2), len($3)"}, put: "topology.OutPerDimension(c, @0, 3)", get: "$1, $2, $3 = c.GotInts(@1), c.GotBools(@2), c.GotInts(@3)",
	},
	{procs: "cart_coords", match: "int maxdims, int[]", out: list(upTo(1, 0, 0, "[]int")), need: []string{"$0, len($1)"}, put: "topology.OutPerDimension(c, @0, 1)", get: "$1 = c.GotInts(@1)"},
	input("cart_rank", "int[]", plain(0, "[]int"), "topology.PerDimension(c, len($0))\nc.Ints(@0, $0)"),
	input("cart_sub", "bool[]", plain(0, "[]bool"), "topology.PerDimension(c, len($0))\nc.Bools(@0, $0)"),
	input("cart_shift", "int direction", integer(0), "c.Below(@0, $0, topology.Dimensions(c), errs.ErrDims)"),
	output("cart_map", ">int*", "int", "topology.GotMapped(c, @0, dims...)"),
	output("graph_map", ">int*", "int", "topology.GotMapped(c, @0, len(index))"),
	{procs: "cartdim_get", put: "topology.Dimensions(c)"},
	{
		procs: "dims_create", match: "int, int, int[]", in: list(integer(0), head(2, "[]int", 1)), out: one("filled", "[]int", "copy($2, #0)"),
		need: []string{"$1, len($2)"}, put: "topology.Factors(c, @0, $0, $2)", get: "filled = c.GotInts(@2)",
	},

	{procs: "graph_(create|map)", match: "int, int[], int[]", in: list(head(1, "[]int", 0), plain(2, "[]int")), need: []string{"$0, len($1)"}, put: "topology.Graph(c, @0, $1, $2)"},
	{
		procs: "graph_get", match: "int, int, int[], int[]", out: list(upTo(2, 0, 0, "[]int"), upTo(3, 1, 1, "[]int")),
		need: []string{"$0, len($2)", "$1, len($3)"}, put: "topology.OutGraph(c, @0)", get: "$2, $3 = c.GotInts(@2), c.GotInts(@3)",
	},
	{
		procs: "graph_neighbors", match: "int, int, int[]", in: list(integer(0)), out: list(upTo(2, 1, 0, "[]int")),
		need: []string{"$1, len($2)"}, put: "topology.OutGraphNeighbors(c, @0, $0)", get: "$2 = c.GotInts(@2)",
	},
	{procs: "graphdims_get|graph_neighbors_count", put: "topology.HasGraph(c)"},
	{procs: "dist_graph_neighbors_count", put: "topology.HasDistGraph(c)"},
	{
		procs: "dist_graph_create", match: "int, int[], int[], int[], int[]", need: []string{"$0, len($1), len($2)"},
		in: list(head(1, "[]int", 0), head(2, "[]int", 0), plain(3, "[]int"), plain(4, "[]int")), put: "topology.Adjacency(c, @0, $1, $2, $3, $4)",
	},
	{
		procs: "dist_graph_create_adjacent", match: "int, int[], int[], int, int[], int[]", need: []string{"$0, len($1)", "$3, len($4)"},
		in:  list(head(1, "[]int", 0), plain(2, "[]int"), head(4, "[]int", 3), plain(5, "[]int")),
		put: "topology.Edges(c, @0, $1, $2)\ntopology.Edges(c, @3, $4, $5)\ntopology.SameWeighting(c, @2, @5)",
	},
	{
		procs: "dist_graph_neighbors", match: "int, int[], int[], int, int[], int[]", need: []string{"$0, len($1)", "$3, len($4)"},
		out: list(upTo(1, 0, 0, "[]int"), upTo(2, 0, 1, "[]int"), upTo(4, 3, 2, "[]int"), upTo(5, 3, 3, "[]int")),
		put: "topology.OutNeighbors(c, @0)", get: "$1, $2, $4, $5 = c.GotInts(@1), c.GotInts(@2), c.GotInts(@4), c.GotInts(@5)",
	},
}
