package plan

import (
	"fmt"
	"slices"
)

// The runs of parameters that collectives are made of.
const (
	oneBuffer = "void*, N, Datatype"
	vBuffer   = "void*, N[], N[], Datatype"
	wBuffer   = "void*, N[], N[]|Aint[], Datatype[]"
	operands  = "void*, void*, N, Datatype, Op"
)

// varying is a buffer with counts and displacements, from parameter k on.
func varying(k int) (in []value, arg string) {
	return list(buffer(k, "0", k+3), plain(k+1, "[]int"), plain(k+2, "[]int")),
		fmt.Sprintf("$%d, collective.Varying{Counts: $%d, Displacements: $%d}", k, k+1, k+2)
}

// typedVarying is varying with a datatype for each block.
func typedVarying(k int) (in []value, arg string) {
	return list(memory(k), plain(k+1, "[]int"), plain(k+2, "[]int"), handles(k+3, "Datatype", param(k+3))),
		fmt.Sprintf("$%d, collective.Varying{Counts: $%d, Displacements: $%d, Types: libmpi.Handles($%d)}", k, k+1, k+2, k+3)
}

// A side is how a collective passes what it sends or receives.
type side struct {
	match string
	width int
	at    func(k int) (in []value, arg string)
}

func spread(over string) side {
	return side{oneBuffer, 3, func(k int) ([]value, string) { return list(blocks(k, over)), param(k) }}
}

var (
	single = side{oneBuffer, 3, func(k int) ([]value, string) { return list(triple(k)), param(k) }}
	vSide  = side{vBuffer, 4, varying}
	wSide  = side{wBuffer, 4, typedVarying}
)

// exchange is the rule for a collective that moves data. The run time has a method of its name.
func exchange(stem string, send, recv side, rooted bool) rule {
	sendIn, sendArg := send.at(0)
	recvIn, recvArg := recv.at(send.width)
	r := rule{procs: family(stem), match: send.match + ", " + recv.match, in: slices.Concat(sendIn, recvIn)}
	args := sendArg + ", " + recvArg
	if root := send.width + recv.width; rooted {
		r.match, r.in, args = r.match+", int root", append(r.in, integer(root)), args+", "+param(root)
	}
	r.put = fmt.Sprintf("collective.%s(c, @0, %s)", exported(stem), args)
	return r
}

var reduced = list(buffer(0, "$2", 3), buffer(1, "$2", 3), handle(4, "Op"))

var collectiveRules = []rule{
	{procs: family("bcast"), match: oneBuffer + ", int root", in: list(triple(0), integer(3)), put: "collective.Bcast(c, @0, $0, $3)"},
	exchange("gather", single, spread("PerPeer"), true),
	exchange("gatherv", single, vSide, true),
	exchange("scatter", spread("PerPeer"), single, true),
	exchange("scatterv", vSide, single, true),
	exchange("allgather", single, spread("PerPeer"), false),
	exchange("allgatherv", single, vSide, false),
	exchange("alltoall", spread("PerPeer"), spread("PerPeer"), false),
	exchange("alltoallv", vSide, vSide, false),
	exchange("alltoallw", wSide, wSide, false),
	exchange("neighbor_allgather", single, spread("PerSource"), false),
	exchange("neighbor_allgatherv", single, vSide, false),
	exchange("neighbor_alltoall", spread("PerDestination"), spread("PerSource"), false),
	{procs: "ineighbor_alltoall", invoke: "collective.InvokeNeighborAlltoall(c, false)"},
	{procs: "neighbor_alltoall_init", invoke: "collective.InvokeNeighborAlltoall(c, true)"},
	exchange("neighbor_alltoallv", vSide, vSide, false),
	exchange("neighbor_alltoallw", wSide, wSide, false),

	{procs: family("reduce"), match: operands + ", int root", in: append(reduced[:3:3], integer(5)), put: "collective.Reduce(c, @0, $0, $1, libmpi.Handle($4), $5)"},
	{procs: family("allreduce|scan|exscan"), match: operands, in: reduced, put: "collective.Allreduce(c, @0, $0, $1, libmpi.Handle($4))"},
	{procs: family("scan|exscan"), put: "c.Intra()"},
	{procs: "reduce_local", match: operands, in: reduced, put: "collective.ReduceLocal(c, @0, $0, $1, libmpi.Handle($4))"},
	{
		procs: family("reduce_scatter_block"), match: operands, put: "collective.ReduceScatterBlock(c, @0, $0, $1, libmpi.Handle($4))",
		in: list(value{"$0", "api.Buffer", "fortran.Blocks($0, $2, $3, $on, collective.PerMember)"}, buffer(1, "fortran.EqualShare($0, $2, $on)", 3), handle(4, "Op")),
	},
	{
		procs: family("reduce_scatter"), match: "void*, void*, N[], Datatype, Op", put: "collective.ReduceScatter(c, @0, $0, $1, $2, libmpi.Handle($4))",
		in: list(buffer(0, "fortran.Total($2, $on)", 3), buffer(1, "fortran.Share($0, $2, $on)", 3), plain(2, "[]int"), handle(4, "Op")),
	},
	{procs: "op_free", invoke: "reduction.InvokeOpFree(c)"},
	{
		procs: "op_create", match: "User_function*, bool, Op*", typeParams: []string{"T"},
		in: list(value{"combine", "func(in, inout []T)", ""}, plain(1, "bool")), out: list(newHandle(2, 0, "Op")),
		direct:       "reduction.OpCreate[api.Op](reduction.Reduce(combine), $1)",
		fortranTypes: "func(invec,inoutvec []T,length int,datatype {Datatype})", fortranCall: "reduction.OpCreate[api.Op](fortran.Reduction($0), $1)",
	},
}
