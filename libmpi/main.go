package libmpi

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Main initializes MPI at a thread level, runs run and finalizes. If any of that
// fails or panics, it prints the cause and aborts the job. A world that was
// already running is left running.
func Main[H AnyHandle](level int, run func(world H) error) {
	ours := Load() != nil || !joinForeignWorld()
	returned := false
	defer func() {
		// Finalize would wait for ranks that are waiting for this one.
		if value := recover(); value != nil {
			abortJob(commWorld, describePanic(value))
		} else if !returned {
			abortJob(commWorld, "the main function ended by runtime.Goexit")
		}
	}()
	var err error
	if ours {
		_, err = InitThread(level)
	}
	if err == nil {
		err = run(H{&commWorld.Object})
	}
	if err == nil && ours && !finalized.Load() {
		err = Finalize()
	}
	if err != nil {
		abortJob(commWorld, err.Error())
	}
	returned = true
}

func describePanic(value any) string {
	text := fmt.Sprintf("panic: %v\n\n%s", value, debug.Stack())
	lastPanic.Lock()
	defer lastPanic.Unlock()
	if p := lastPanic.callbackPanic; p != nil && fmt.Sprint(p.value) == fmt.Sprint(value) {
		return p.String() + "\n" + text
	}
	return text
}

// abortJob prints the cause and ends the processes of a communicator.
func abortJob(of *Comm, cause string) {
	who := "mpi"
	if commWorld.Size > 0 {
		who = fmt.Sprintf("rank %d", commWorld.Rank)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", who, cause)
	if of.Is(KindComm) {
		tellAborting()
		launcher.AwaitOutput()
		crossToAbort(Resolve(&std.Abort), of.Raw, 1)
	}
	os.Exit(1)
}

// InvokeAbort is Invoke for MPI_Abort.
func (c *Call) InvokeAbort() bool {
	if c.Err == nil {
		tellAborting()
		launcher.AwaitOutput()
		crossToAbort(c.Fn, c.Arg[0], int(c.Arg[1]))
		c.Fail(errs.ErrOther, "the library returned without ending the job")
	}
	return false
}

// Seconds calls a clock of the library. It returns NaN if MPI is not running.
func Seconds(p *proc.Proc) float64 {
	if !phase.Allows(p.When) && admit(p) != nil || Resolve(p) == 0 {
		return math.NaN()
	}
	return crossForSeconds(p.Address.Load())
}

// AbortJob prints the cause and ends the job.
func AbortJob(cause string) { abortJob(commWorld, cause) }
