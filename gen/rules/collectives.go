package rules

import (
	"fmt"
	"slices"
	"strings"
)

const collectively = "scope=collective on=Comm"

// A side is how a collective passes what it sends or what it receives.
type side struct {
	match string
	// at gives the values and the run time's arguments for the side that starts at parameter k.
	at func(k int) (in []Value, arg string)
}

// single is one block, the caller's own. Its length is the count at position count of the run.
func single(count int) side {
	return side{fmt.Sprintf("void* length=@%d, N, Datatype", count), func(k int) ([]Value, string) { return list(triple(k)), param(k) }}
}

var spreads = map[string]string{"rank": "PerPeer", "source": "PerSource", "destination": "PerDestination"}

// equal is a block of one length for each rank, source or destination.
func equal(per string) side {
	return side{"void* per=" + per + ", N, Datatype", func(k int) ([]Value, string) { return list(blocks(k, spreads[per])), param(k) }}
}

// varying has a count and a displacement for each block.
func varying(per string) side {
	return side{fmt.Sprintf("void* per=%s, N[] per=%[1]s, N[] per=%[1]s, Datatype", per), func(k int) ([]Value, string) {
		return list(Value{param(k), "api.Buffer", fmt.Sprintf("fortran.Varying(~%d, $%[1]d, $%d)", k, k+3)}, plain(k+1, "[]int"), plain(k+2, "[]int")),
			fmt.Sprintf("$%d, collective.Varying{Counts: $%d, Displacements: $%d}", k, k+1, k+2)
	}}
}

// mixed also has a datatype for each block.
func mixed(per string) side {
	return side{fmt.Sprintf("void* per=%s, N[] per=%[1]s, N[]|Aint[] per=%[1]s, Datatype[] per=%[1]s", per), func(k int) ([]Value, string) {
		return list(Value{param(k), "api.Buffer", fmt.Sprintf("fortran.Mixed(~%d, $%[1]d, $%d)", k, k+3)}, plain(k+1, "[]int"), plain(k+2, "[]int"), handleArray(k+3, "Datatype", param(k+3))),
			fmt.Sprintf("$%d, collective.Varying{Counts: $%d, Displacements: $%d, Types: libmpi.Handles($%d)}", k, k+1, k+2, k+3)
	}}
}

// exchange is the rule for a collective that moves data. The run time has a function for each pair of sides.
func exchange(function string, send, recv side, rooted bool) Rule {
	width := func(match string) int { return strings.Count(match, ", ") + 1 }
	sendIn, sendArg := send.at(0)
	recvIn, recvArg := recv.at(width(send.match))
	r := Rule{Name: "exchange as " + function, When: collectively, Match: send.match + ", " + recv.match, In: slices.Concat(sendIn, recvIn)}
	args := sendArg + ", " + recvArg
	if root := width(r.Match); rooted {
		r.Match, r.In, args = r.Match+", int kind=root", append(r.In, integer(root)), args+", "+param(root)
	}
	r.Put = fmt.Sprintf("collective.%s(c, @0, %s)", function, args)
	return r
}

const operands = "void* length=@2, void* length=@2, N, Datatype, Op"

var reduced = list(buffer(0, "$2", 3), buffer(1, "$2", 3), handle(4, "Op"))

var collectives = []Rule{
	{Name: "broadcast", When: collectively, Match: "&void* length=@1, N, Datatype, int kind=root", In: list(triple(0), integer(3)), Put: "collective.Bcast(c, @0, $0, $3)"},
	exchange("Gather", single(1), equal("rank"), true),
	exchange("Gatherv", single(1), varying("rank"), true),
	exchange("Scatter", equal("rank"), single(4), true),
	exchange("Scatterv", varying("rank"), single(5), true),
	exchange("Allgather", single(1), equal("rank"), false),
	exchange("Allgatherv", single(1), varying("rank"), false),
	exchange("Alltoall", equal("rank"), equal("rank"), false),
	exchange("Alltoallv", varying("rank"), varying("rank"), false),
	exchange("Alltoallw", mixed("rank"), mixed("rank"), false),
	exchange("NeighborAllgather", single(1), equal("source"), false),
	exchange("NeighborAllgatherv", single(1), varying("source"), false),
	exchange("NeighborAlltoall", equal("destination"), equal("source"), false),
	exchange("NeighborAlltoallv", varying("destination"), varying("source"), false),
	exchange("NeighborAlltoallw", mixed("destination"), mixed("source"), false),

	{
		Name: "reduction to a root", When: collectively, Match: operands + ", int kind=root", In: append(reduced[:3:3], integer(5)),
		Put: "collective.Reduce(c, @0, $0, $1, libmpi.Handle($4), $5)",
	},
	{Name: "reduction on all ranks", When: collectively, Match: operands, In: reduced, Put: "collective.Allreduce(c, @0, $0, $1, libmpi.Handle($4))"},
	{
		Name: "reduction on all ranks but the first", When: collectively, Match: strings.Replace(operands, ", N", " significant=not-first, N", 1), In: reduced,
		Put: "collective.Exscan(c, @0, $0, $1, libmpi.Handle($4))",
	},
	{Name: "local reduction", When: "scope=local", Match: operands, In: reduced, Put: "collective.ReduceLocal(c, @0, $0, $1, libmpi.Handle($4))"},
	{
		Name: "reduction into equal shares", When: collectively, Match: "void* per=member, void*, N, Datatype, Op",
		In:  list(Value{"$0", "api.Buffer", "fortran.Blocks(~0, $0, $2, $3, $on, collective.PerMember)"}, buffer(1, "fortran.EqualShare($0, $2, $on)", 3), handle(4, "Op")),
		Put: "collective.ReduceScatterBlock(c, @0, $0, $1, libmpi.Handle($4))",
	},
	{
		Name: "reduction into shares", When: collectively, Match: "void* per=member, void*, N[] per=member, Datatype, Op",
		In:  list(buffer(0, "fortran.Total($2, $on)", 3), buffer(1, "fortran.Share($0, $2, $on)", 3), plain(2, "[]int"), handle(4, "Op")),
		Put: "collective.ReduceScatter(c, @0, $0, $1, $2, libmpi.Handle($4))",
	},
}
