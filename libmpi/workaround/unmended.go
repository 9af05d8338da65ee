package workaround

import (
	"github.com/mpigen/mpigen/libmpi/identity"
)

// The faults that C programs meet too, and that mpigen cannot mend. Tests ask these rows what to expect.
var (
	WindowOfOneRank = add(Row{
		Name:   "window-of-one-rank",
		Fault:  "`WinCreate` fails on one rank.",
		In:     in(openMPI.before(5, 0)),
		Advice: "`WinAllocate`",
	})
	_ = add(Row{
		Name:   "own-compare-and-swap",
		Fault:  "A 64-bit `CompareAndSwap` on a rank's own part of a `WinCreate` window can crash.",
		In:     in(openMPI.before(5, 0)),
		Advice: "A 32-bit type, or `WinAllocate`",
	})
	TestanyDropsErrors = add(Row{
		Name:   "testany-drops-errors",
		Fault:  "`Testany` drops the error of a persistent request.",
		In:     in(openMPI.before(5, 0)),
		Advice: "`Test` or `Testall`",
	})
	_ = add(Row{
		Name:   "oversubscribe-fills-one-host",
		Fault:  "With `:oversubscribe`, all ranks go to the first host.",
		In:     in(openMPI.from(5, 0)),
		Advice: "`--map-by node`",
	})
	_ = add(Row{
		Name:   "restart-races-on-macos",
		Fault:  "Starting again after the last session has ended now and then hangs or fails.",
		In:     in(openMPI.from(5, 0)),
		If:     Probe{"on macOS", func(l Library) bool { return !onLinux.Holds(l) }},
		Advice: "Keep one session open",
	})
	FinalizeHangsOverTCP = add(Row{
		Name:   "finalize-hangs-over-tcp",
		Fault:  "Over UCX's TCP, `Finalize` often hangs.",
		In:     in(mpich.from(4, 0).before(4, 1)),
		Advice: "A later release",
	})
	NoPortsOverUCX = add(Row{
		Name:   "no-ports-over-ucx",
		Fault:  "Spawn, connect and accept return an error.",
		In:     in(mpich.before(4, 1)),
		If:     builtOnUCX,
		Advice: "A later release, or Open MPI",
	})
	PortsFailOverUCX = add(Row{
		Name:   "ports-fail-over-ucx",
		Fault:  "Connect and accept fail when UCX has many transports, and spawn now and then with few.",
		In:     in(mpich.from(4, 1)),
		If:     builtOnUCX,
		Advice: "`MPIR_CVAR_CH4_NETMOD=ofi`",
	})
	NoProgressAlone = add(Row{
		Name:   "no-progress-alone",
		Fault:  "On a communicator of one rank, a blocked wait misses another goroutine's send or cancel, and a persistent collective may never complete.",
		In:     in(mpich.from(4, 0).before(4, 1)),
		Advice: "`WaitContext`",
	})
	_ = add(Row{
		Name:   "partial-element-aborts",
		Fault:  "A message that ends within an element of the receiver's type ends the job.",
		In:     in(mpich.from(4, 0).before(4, 1)),
		Advice: "Matching types",
	})
	FailedCopyLeaks = add(Row{
		Name:   "failed-copy-leaks",
		Fault:  "When an attribute's copy callback fails, the copies made before it are never deleted.",
		In:     in(mpich.before(4, 3)),
		Advice: "A later release",
	})
	PersistentNullStatus = add(Row{
		Name:   "persistent-null-status",
		Fault:  "The status of a persistent receive from `ProcNull` names `AnySource`.",
		In:     in(mpich),
		Advice: "Do not read its source",
	})
	_ = add(Row{
		Name:   "empty-receive-drops",
		Fault:  "A receive with a count of zero drops a longer message, and gives no error.",
		In:     in(intelMPI),
		Advice: "Matching counts",
	})
	EmptyAllreduceAborts = add(Row{
		Name:   "empty-allreduce-aborts",
		Fault:  "`Allreduce` of no elements, with an operation that does not commute, ends the job.",
		In:     in(mvapich.from(4, 0)),
		Advice: "Skip the call",
	})
	_ = add(Row{
		Name:   "own-message-truncated",
		Fault:  "A message to oneself that is too long for a receive that is already posted is cut short, and gives no error.",
		In:     in(openMPI),
		Advice: "Matching counts",
	})
	_ = add(Row{
		Name:   "serialized-beside-multiple",
		Fault:  "Under `MainSerialized`, collectives hang beside a rank that runs at `ThreadMultiple`, as mpi4py's do.",
		In:     in(mpich.from(4, 1)),
		Advice: "`Main`",
	})
	_ = add(Row{
		Name:   "testall-drops-causes",
		Fault:  "`Testall` gives no cause for a failed persistent request.",
		In:     in(mpich.before(4, 0)),
		If:     notIntel,
		Advice: "`Wait` or `Waitall`",
	})
	NoSumsOfF90Kinds = add(Row{
		Name:   "no-sums-of-f90-kinds",
		Fault:  "The predefined operations refuse the datatypes of `TypeCreateF90Integer` and its kin.",
		In:     in(mpich.before(4, 0)),
		If:     notIntel,
		Advice: "A datatype of the same size, such as `Int32T`",
	})
	InitializedResets = add(Row{
		Name:   "initialized-resets",
		Fault:  "`Initialized` is false again after `Finalize`.",
		In:     in(mpich.before(4, 0)),
		If:     notIntel,
		Advice: "Ask `Finalized` too",
	})
	ExternalDoublesSwapped = add(Row{
		Name:   "external-doubles-swapped",
		Fault:  "In `external32`, the two halves of a `float64` are swapped, so other libraries misread it.",
		In:     in(mpich.before(4, 0)),
		If:     notIntel,
		Advice: "A later release",
	})
	_ = add(Row{
		Name:   "unequal-counts-abort",
		Fault:  "An `Allreduce` whose ranks give different counts ends the job, whatever the error handler.",
		In:     in(mpich.from(5, 0)),
		Advice: "Matching counts",
	})
	SessionsNeedAWorld = add(Row{
		Name:   "sessions-need-a-world",
		Fault:  "With sessions and no `Init`, an error that belongs to no object ends the job, and files cannot be opened.",
		In:     in(mpich),
		Advice: "`Init` as well",
	})
	_ = add(Row{
		Name:   "packed-structs-refused",
		Fault:  "A long message of structs with padding can fail in its receive if the sender packed it, as `Bsend` does.",
		In:     in(mpich.from(4, 0).before(5, 0)),
		Advice: "`Send` or `Isend`",
	})
	LaterSpawnsHang = add(Row{
		Name:   "later-spawns-hang",
		Fault:  "Once a spawned process has exited, the launcher now and then never answers a new one, and `Spawn` hangs.",
		In:     in(openMPI.before(5, 0)),
		Advice: "`EVENT_NOEPOLL=1` in the environment of `mpiexec`",
	})
	_ = add(Row{
		Name:   "opens-share-a-pointer",
		Fault:  "Two opens of one file that overlap in time can share one shared file pointer.",
		In:     in(openMPI, mpich),
		Advice: "Use the shared pointer through one handle at a time",
	})
	_ = add(Row{
		Name:   "waitsome-drops-causes",
		Fault:  "`Waitsome` and `Testsome` give no cause for a failed persistent request.",
		In:     in(mpich),
		Advice: "`Wait` or `Waitall`",
	})
)

var builtOnUCX = Probe{"on UCX", func(l Library) bool { return l.Has("ucp_init_version") }}

// Intel MPI has mended much since the release that it derives from.
var notIntel = Probe{"but not Intel MPI", func(l Library) bool { return l.Vendor != identity.IntelMPI }}
