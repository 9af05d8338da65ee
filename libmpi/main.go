package libmpi

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"

	"github.com/mpigen/mpigen/internal/launcher"
)

// Main initializes MPI at a thread level, runs run and finalizes. If any of that
// fails or panics, it prints the cause and aborts the job. A world that was
// already running is left running.
func Main[H AnyHandle](level int, run func(world H) error) {
	ours := load() != nil || !joinForeignWorld()
	returned := false
	defer func() {
		// Finalize would wait for ranks that are waiting for this one.
		if value := recover(); value != nil {
			die(commWorld, describePanic(value))
		} else if !returned {
			die(commWorld, "the main function ended by runtime.Goexit")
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
		die(commWorld, err.Error())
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

var procAbort = Proc{Name: "MPI_Abort"}

// die prints the cause and ends the processes of a communicator.
func die(of *comm, cause string) {
	who := "mpi"
	if commWorld.size > 0 {
		who = fmt.Sprintf("rank %d", commWorld.rank)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", who, cause)
	if of.is(KindComm) {
		launcher.AwaitOutput()
		crossToAbort(procAbort.resolve(), of.raw, 1)
	}
	os.Exit(1)
}

// InvokeAbort is Invoke for MPI_Abort.
func (c *Call) InvokeAbort() bool {
	if c.err == nil {
		launcher.AwaitOutput()
		crossToAbort(c.fn, c.arg[0], int(c.arg[1]))
		c.Fail(ErrOther, "the library returned without ending the job")
	}
	return false
}

// Seconds calls a clock of the library. It returns NaN if MPI is not running.
func Seconds(p *Proc) float64 {
	if !p.When.allowed() && admit(p) != nil || p.resolve() == 0 {
		return math.NaN()
	}
	return crossForSeconds(p.fn.Load())
}
