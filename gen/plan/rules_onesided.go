package plan

import (
	"fmt"
	"slices"
)

const targetRun = "int, Aint, N, Datatype"

func targetValues(k int) []value {
	return list(integer(k), integer(k+1), integer(k+2), handle(k+3, "Datatype"))
}

func target(k int) string {
	return fmt.Sprintf("onesided.Target{Rank: $%d, Displacement: $%d, Count: $%d, Datatype: libmpi.Handle($%d)}", k, k+1, k+2, k+3)
}

func allocated(k, r int) value {
	return value{"memory", "api.Memory", fmt.Sprintf("fortran.Set($%d, #%d.Pointer())", k, r)}
}

// oneSidedRules cover windows, their memory and their synchronization.
var oneSidedRules = []rule{
	{
		procs: "win_create", match: "void*, Aint, wide, _, _, Win*", async: true,
		in: one("$0", "api.Buffer", "libmpi.WithUnit(fortran.Memory($0), $1, $2)"), out: list(newHandle(5, 0, "Win")),
		put: "onesided.Exposed(c, @0, $0)\nonesided.Unit(c, @2, $0)\nc.OutHandle(@5, libmpi.KindWin)", invoke: "onesided.InvokeWinCreate(c)", get: "$5 = api.Win(onesided.GotWindow(c, @5, @1))",
	},
	{
		procs: "win_allocate(_shared)?", match: "Aint, wide, _, _, void*, Win*", fortranTypes: ", , *unsafe.Pointer",
		in: list(integer(0), integer(1)), out: list(allocated(4, 0), newHandle(5, 1, "Win")),
		put: "onesided.Allocation(c, @0, $0)\nonesided.DisplacementUnit(c, @1, $1)\nc.Out(@4)\nc.OutHandle(@5, libmpi.KindWin)",
		get: "$5 = api.Win(onesided.GotWindow(c, @5, @0))\nmemory = onesided.GotWindowMemory(c, @4, $0, libmpi.Handle($5))",
	},
	made("win_create_dynamic", ">Win*", "c.GotHandle(@0, libmpi.KindWin)"),
	{
		procs: "win_shared_query", match: "int, Aint*, wide*, void*", fortranTypes: ", , , *unsafe.Pointer", in: list(integer(0)),
		out: list(value{"memory", "api.Memory", "fortran.Set($3, #0.Pointer())\nfortran.Set($1, #0.Len())"}, result(2, 1, "int")),
		put: "onesided.Shared(c)\nc.Peer(@0, $0)\nc.PreferLarge()\nc.Out(@1)\nc.Out(@2)\nc.Out(@3)",
		get: "memory, $2 = onesided.GotWindowMemory(c, @3, c.GotWord(@1), libmpi.Handle($on)), c.GotWide(@2)",
	},
	{procs: "win_attach", match: "void*, Aint", in: one("$0", "api.Buffer", "fortran.Sized($0, $1)"), async: true, invoke: "onesided.InvokeAttach(c, @0, $0)"},
	{procs: "win_detach", match: "void*", in: list(memory(0)), invoke: "onesided.InvokeDetach(c, @0, $0)"},
	{
		procs: "alloc_mem", match: "Aint, _, void*", fortranTypes: ", *unsafe.Pointer", in: list(integer(0)), out: list(allocated(2, 0)),
		put: "onesided.Allocation(c, @0, $0)\nc.Out(@2)", get: "memory = onesided.GotAllocation(c, @2, $0)",
	},
	{procs: "free_mem", match: "void*", in: one("memory", "api.Memory", "onesided.AllocationAt(fortran.Memory($0))"), invoke: "onesided.InvokeFreeMem(c, @0, memory)"},

	{
		procs: "r?(put|get)", match: oneBuffer + ", " + targetRun, in: slices.Concat(list(triple(0)), targetValues(3)),
		put: "c.Buffer(@0, $0)\nonesided.PassTarget(c, @3, " + target(3) + ", $0)",
	},
	{
		procs: "r?accumulate", match: oneBuffer + ", " + targetRun + ", Op", in: slices.Concat(list(triple(0)), targetValues(3), list(handle(7, "Op"))),
		put: "onesided.Accumulate(c, @0, $0, " + target(3) + ", libmpi.Handle($7))",
	},
	{
		procs: "r?get_accumulate", match: oneBuffer + ", " + oneBuffer + ", " + targetRun + ", Op",
		in:  slices.Concat(list(triple(0), triple(3)), targetValues(6), list(handle(10, "Op"))),
		put: "onesided.GetAccumulate(c, @0, $0, $3, " + target(6) + ", libmpi.Handle($10))",
	},
	{
		procs: "fetch_and_op", match: "void*, void*, Datatype, int, Aint, Op",
		in:  list(buffer(0, "1", 2), buffer(1, "1", 2), integer(3), integer(4), handle(5, "Op")),
		put: "onesided.FetchAndOp(c, @0, $0, $1, $3, $4, libmpi.Handle($5))",
	},
	{
		procs: "compare_and_swap", match: "void*, void*, void*, Datatype, int, Aint",
		in:  list(buffer(0, "1", 3), buffer(1, "1", 3), buffer(2, "1", 3), integer(4), integer(5)),
		put: "onesided.CompareAndSwap(c, @0, $0, $1, $2, $4, $5)",
	},
	{procs: "put|get|accumulate|get_accumulate|fetch_and_op|compare_and_swap", invoke: "onesided.InvokeInEpoch(c, targetRank)"},
	{procs: "r(put|get|accumulate|get_accumulate)", invoke: "onesided.InvokeWithRequest(c, targetRank)"},

	input("win_(post|start)", "Group", handle(0, "Group"), "onesided.Partners(c, @0, libmpi.Handle($0))"),
	input("win_(lock|unlock|flush|flush_local)", "int rank", integer(0), "c.Peer(@0, $0)"),
	synchronizes("lock", "Lock", "rank"),
	synchronizes("unlock", "Unlock", "rank"),
	synchronizes("flush(_local)?", "Flush", "rank"),
	synchronizes("flush(_local)?_all", "Flush", allTargets),
	synchronizes("lock_all", "LockAll", allTargets),
	synchronizes("unlock_all", "UnlockAll", allTargets),
	synchronizes("fence", "Fence", allTargets),
	synchronizes("start", "Start", allTargets),
	synchronizes("complete", "Complete", allTargets),
	synchronizes("post", "Post", allTargets),
	synchronizes("wait", "EndExposure", allTargets),
	synchronizes("free", "FreeWindow", allTargets),
	{procs: "win_test", invoke: "onesided.InvokeWinTest(c, 1)"},
}

const allTargets = "onesided.AllTargets"

func synchronizes(procs, sync, rank string) rule {
	return rule{procs: "win_" + procs, invoke: fmt.Sprintf("onesided.InvokeSync(c, onesided.%s, %s)", sync, rank)}
}
