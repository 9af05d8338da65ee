package workaround

import "github.com/mpigen/mpigen/libmpi/abi"

// The faults in attributes, error handlers, names, windows and the tools interface.
var (
	DeleteUnsetFails = add(Row{
		Name:   "delete-unset-fails",
		Fault:  "Deleting an attribute that is not set is an error.",
		In:     in(openMPI),
		Remedy: "It succeeds without a call.",
		Test:   "tests/objects TestAttributes",
	})
	HandlerHoldsLock = add(Row{
		Name:   "handler-holds-lock",
		Fault:  "The library holds its lock while an error handler runs, so the handler cannot ask about its object.",
		In:     in(mpich),
		Remedy: "For a failed call from C, only a closure that Go has seen on the object runs.",
		Test:   "tests/objects TestHandlesInC",
	})
	NamesBreakLauncher = add(Row{
		Name:   "names-break-launcher",
		Fault:  "The launcher cannot read a published name that is long or holds a space, and hangs.",
		In:     in(mpich),
		Remedy: "Such a name is refused.",
		Test:   "tests/jobs TestOddNamesArePublishedOrRefused",
	})
	WindowBaseRounded = add(Row{
		Name:   "window-base-rounded",
		Fault:  "`WinCreate` and `WinAllocate` round the base down to a multiple of 16 bytes, so `Put` and `Get` land before the memory.",
		In:     in(mpich.from(4, 0).before(4, 3)),
		If:     builtOnUCX,
		Remedy: "The library's window begins at that multiple, and displacements are shifted. Where ranks exchange no bounds, such a base is refused. Allocations are rounded up.",
		Test:   "tests/objects TestOneSidedResults//unaligned",
	})
	ShortOriginOverread = add(Row{
		Name:   "short-origin-overread",
		Fault:  "`GetAccumulate` reads past the end of an origin that is shorter than its target, and accumulates what it finds.",
		Remedy: "It is refused with `ErrBuffer`. Fetch the rest with `NoOp`.",
		Test:   "tests/objects TestOneSidedResults",
	})
	FetchWithGapsGarbled = add(Row{
		Name:   "fetch-with-gaps-garbled",
		Fault:  "`GetAccumulate` fetches garbage if its origin, result or target has gaps.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "`osc_rdma_network_max_amo` is set to 0, which avoids the code that does it.",
		Test:   "tests/objects TestDatatypesInEachTransfer//ccumulate",
	})
	PaddedPairsGarbled = add(Row{
		Name:   "padded-pairs-garbled",
		Fault:  "Accumulating several pairs with padding, such as `DoubleInt`, gives wrong results or corrupts memory.",
		In:     in(openMPI, intelMPI),
		Remedy: "Each pair gets a call of its own.",
		Test:   "tests/objects TestPaddedStructs//accumulated",
	})
	SplitPairsGarbled = add(Row{
		Name:   "split-pairs-garbled",
		Fault:  "Accumulating even one `ShortInt`, whose padding is in the middle, can lose its index.",
		In:     in(openMPI, intelMPI),
		Remedy: "It is refused; use `TwoInt`.",
		Test:   "tests/objects TestPaddedStructs//accumulated_shorts",
	})
	FetchCutsPairs = add(Row{
		Name:   "fetch-cuts-pairs",
		Fault:  "On an allocated window, `FetchAndOp` of a `ShortInt` fetches half of its index.",
		In:     in(mpich.from(4, 1)),
		Remedy: "`GetAccumulate` stands in.",
		Test:   "tests/objects TestPaddedStructs//fetched_short",
	})
	AllHandlesCrash = add(Row{
		Name:   "all-handles-crash",
		Fault:  "`PvarAllHandles` crashes.",
		In:     in(mpich),
		If:     Probe{"on the standard ABI", func(l Library) bool { return l.ABI == abi.Standard }},
		Remedy: "Each handle of the session is passed in turn.",
		Test:   "tests/objects TestTools",
	})
)
