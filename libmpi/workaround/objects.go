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
		Fault:  "`WinCreate` rounds its base down to a multiple of 16 bytes, so `Put` and `Get` land before the slice.",
		In:     in(mpich.from(4, 0).before(4, 3)),
		If:     builtOnUCX,
		Remedy: "The library's window begins at that multiple, and displacements are shifted. Where ranks exchange no bounds, such a base is refused.",
		Test:   "tests/objects TestOneSidedResults//unaligned",
	})
	ShortOriginOverread = add(Row{
		Name:   "short-origin-overread",
		Fault:  "`GetAccumulate` reads past the end of an origin that is shorter than its target, and accumulates what it finds.",
		Remedy: "It is refused with `ErrBuffer`. Fetch the rest with `NoOp`.",
		Test:   "tests/objects TestOneSidedResults",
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
