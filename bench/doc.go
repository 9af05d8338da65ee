// Bench times the bindings against C, hand-written cgo and mpi4py, prints the
// ratios as Markdown, and says which of the project's speed goals are met.
//
//	go run ./bench                                      everything, for each launcher in $MPIEXECS
//	go run ./bench -short                               the goals, and the cases apart
//	go run ./bench -growth 64                           costs and traffic with up to 64 ranks
//	go run ./bench -run 'PingPong/8B|rma/' -rounds 9    some cases
//	go run ./bench -run Rank -side ours -time 2s -rounds 1 -cpuprofile /tmp/cpu
//	perf record -g go run ./bench -run Rank -side cgo -time 2s -rounds 1 -work /tmp/bench
//
// It needs each library's headers and C compiler wrapper, and a quiet machine with two cores.
// For the mpi4py sides, the python3 beside each launcher needs mpi4py and numpy.
//
// # Each side in its own launch
//
// The cases in internal/apart are three programs, in Go, C and Python, so each side has the
// library as its users do. All run at MPI_THREAD_MULTIPLE, on two ranks over shared memory,
// with the launcher's own binding; the whole programs run both bound and unbound. In each round
// the sides take turns at each group of cases. A case is warmed up and then timed, each for
// twice -time and a least number of operations. The run fails if two sides' results differ.
//
//   - C is built with -O3. Beside plain it exchanges counts and makes the v call into memory
//     that it reuses, and beside value it also calls malloc and free.
//   - Mpi4py passes numpy arrays: as buffers, and beside value as objects.
//   - The whole programs use the same algorithm in Go and C, which sort by radix. Python uses
//     numpy's operations on whole arrays, and its sort. Only making the input is not timed.
//
// # Sides in one process
//
// These cases are in internal/ranks, which only the build tag mpibench compiles.
//
//   - Ours is generated/mpi, value or pool, with every check on. Some cases also
//     time mpif and mpif08.
//   - C runs the whole loop in C, built with -O2.
//   - Cgo calls the library through its mpi.h and checks each return code. It pins
//     the buffers of each nonblocking or one-sided call with one reused
//     runtime.Pinner until they complete. Handles, outputs and arrays of counts are
//     set up outside the loop, so it allocates nothing and converts nothing.
//   - Mpi4py uses the python3 beside the launcher, if its mpi4py is linked to the same
//     library. Messages are prepared outside the loop, as [buffer, MPI.DOUBLE]. The
//     value cases use pickled dicts, and the pool case mpi4py.futures.
//
// # Method in one process
//
// Two ranks run on this host over shared memory, with the launcher's own binding.
// A round is three launches: ours, cgo and C at MPI_THREAD_MULTIPLE; some small
// cases again under mpi.MainSerialized; and mpi4py at MPI_THREAD_MULTIPLE.
//
// The settings that libmpi gives the library by default hold for the whole process,
// and so for cgo and C too: what they cost does not show in those ratios. It does in
// the cases apart.
//
// Only ours yields to Go's scheduler, and the cgo side's short turns gain from that too.
//
// Latency on a shared machine drifts, so within a launch the sides of a case take
// ten short turns each, in rotating order, on the same buffers. Slow cases take as
// few as three, and value and pool take three long ones. A turn is timed on rank 0,
// from barrier to barrier. A round's ratio is the median over pairs of turns. Where a
// side allocates, it is the ratio of the means, so that garbage collection counts.
// A table gives the median over rounds, then the least and the greatest. Ratios
// between launches, as to mpi4py, are noisier than those within one.
//
// A time is that of a whole operation: a round trip, a window of 64 messages and a
// barrier, a put and its flush, a map over 1,000 tasks. Allocations are Go's, on the
// rank that makes more, in the turn that makes fewest. A large message counts as not
// copied if the call allocates under 1% of its size.
//
// Output buffers are cleared before each turn and digested after it, at a few hundred
// places. The run fails if a side leaves no result, or one that differs from another
// side's. Only barriers have no result to check.
//
// Generation is a run of a built mpigen on specs/. The first build is of
// testdata/hello, with every package outside the standard library compiled anew.
// Each is the median of up to three runs.
package main
