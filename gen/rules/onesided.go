package rules

import (
	"fmt"
	"slices"
)

const (
	onWindow   = "on=Win"
	origin     = "void* kept=epoch|request"
	originRun  = origin + ", N, Datatype"
	place      = "int kind=destination, Aint kind=target-displacement"
	targetRun  = place + ", N, Datatype"
	allTargets = "onesided.AllTargets"
)

func targetValues(k int) []Value {
	return list(integer(k), integer(k+1), integer(k+2), handle(k+3, "Datatype"))
}

func target(k int) string {
	return fmt.Sprintf("onesided.Target{Rank: $%d, Displacement: $%d, Count: $%d, Datatype: libmpi.Handle($%d)}", k, k+1, k+2, k+3)
}

// transfer is the rule for an operation that only reads its origin, or only writes it.
func transfer(name, direction string) Rule {
	return Rule{
		Name: "transfer: " + name, When: onWindow, Match: direction + originRun + ", " + targetRun, In: slices.Concat(list(triple(0)), targetValues(3)),
		Put: "onesided." + name + "(c, @0, $0, " + target(3) + ")",
	}
}

// synchronizes is the rule for a step of an epoch, which concerns one target or all.
func synchronizes(epoch, step, rank string) Rule {
	r := Rule{Name: "epoch: " + epoch, When: onWindow + " epoch=" + epoch, Invoke: fmt.Sprintf("onesided.InvokeSync(c, onesided.%s, %s)", step, rank)}
	if rank != allTargets {
		r.Match = "_int kind=destination"
	}
	return r
}

// oneSided covers access to windows and its synchronization.
func oneSided() []Rule {
	return []Rule{
		transfer("Put", "<"),
		transfer("Get", ">"),
		{
			Name: "accumulate", When: onWindow, Match: originRun + ", " + targetRun + ", Op", In: slices.Concat(list(triple(0)), targetValues(3), list(handle(7, "Op"))),
			Put: "onesided.Accumulate(c, @0, $0, " + target(3) + ", libmpi.Handle($7))",
		},
		{
			Name: "get and accumulate", When: onWindow, Match: originRun + ", " + originRun + ", " + targetRun + ", Op",
			In:  slices.Concat(list(triple(0), triple(3)), targetValues(6), list(handle(10, "Op"))),
			Put: "onesided.GetAccumulate(c, @0, $0, $3, " + target(6) + ", libmpi.Handle($10))",
		},
		{
			Name: "fetch and accumulate one element", When: onWindow, Match: origin + ", " + origin + ", Datatype, " + place + ", Op",
			In:  list(buffer(0, "1", 2), buffer(1, "1", 2), integer(3), integer(4), handle(5, "Op")),
			Put: "onesided.FetchAndOp(c, @0, $0, $1, $3, $4, libmpi.Handle($5))",
		},
		{
			Name: "compare and swap one element", When: onWindow, Match: origin + ", " + origin + ", " + origin + ", Datatype, " + place,
			In:  list(buffer(0, "1", 3), buffer(1, "1", 3), buffer(2, "1", 3), integer(4), integer(5)),
			Put: "onesided.CompareAndSwap(c, @0, $0, $1, $2, $4, $5)",
		},
		{Name: "access until the epoch closes", When: onWindow + " some-kept=epoch", Match: "_int kind=destination", Invoke: "onesided.InvokeInEpoch(c, $0)"},
		{Name: "access until the request completes", When: onWindow + " some-kept=request", Match: "_int kind=destination", Invoke: "onesided.InvokeWithRequest(c, $0)"},

		input("partners of an epoch", "Group !receiver role=partners", handle(0, "Group"), "onesided.Partners(c, @0, libmpi.Handle($0))").when(onWindow),
		synchronizes("lock", "Lock", "$0"),
		synchronizes("unlock", "Unlock", "$0"),
		synchronizes("flush", "Flush", "$0"),
		synchronizes("flush-all", "Flush", allTargets),
		synchronizes("lock-all", "LockAll", allTargets),
		synchronizes("unlock-all", "UnlockAll", allTargets),
		synchronizes("sync", "SyncMemory", allTargets),
		synchronizes("fence", "Fence", allTargets),
		synchronizes("open-access", "Start", allTargets),
		synchronizes("close-access", "Complete", allTargets),
		synchronizes("open-exposure", "Post", allTargets),
		synchronizes("close-exposure", "EndExposure", allTargets),
	}
}
