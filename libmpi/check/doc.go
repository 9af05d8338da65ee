// Package check finds a running program's mistakes with MPI, when MPIGEN_CHECK is 1, and then
// ends the job with a report. The generated packages import it for that.
//
// Each rank checks its own buffers and requests. It also logs its messages and collectives,
// and a goroutine sends that log, on a communicator of its own, to the monitor on rank 0.
// The program's messages are left as they are, so probes and statuses give what they would.
//
// A false alarm is worse than a miss: what is not known for certain is taken to be right.
package check
