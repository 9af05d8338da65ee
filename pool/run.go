package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/cached"
)

// root is the rank that has the inputs and gets the results.
const root = 0

// Options are the settings of [Run]. Those of rank 0 count, but each rank has its own Parallel.
type Options struct {
	// Parallel is how many tasks this rank runs at once. Zero means one.
	Parallel int
	// Retries is how many more times a task is run after it has failed.
	Retries int
	// Timeout ends the context of each run of a task. One that has not returned a second
	// later fails, and is left running while the rank goes on to the next.
	Timeout time.Duration

	// Journal names a file that keeps the result of each task that succeeds. A task whose
	// input is in it already is not run again.
	Journal string
	// Sweep names all that the results depend on besides the inputs. A journal that was
	// begun under another name is refused. The default is the name of the task's function.
	Sweep string

	// Progress gets a line of [Progress] each second at first, then less often, and at the end.
	Progress io.Writer
	// Total is how many tasks there will be, for the time left. The default is those submitted.
	Total int

	// failFast ends the run at the first failure of a task.
	failFast bool
}

// Run calls lead on rank 0 with an executor, whose tasks run on all the ranks. Every rank
// makes the call. It returns once lead has returned and all that it submitted has completed.
// A task that fails or panics fails its own future, and the others go on.
//
// If lead returns an error, or ctx ends on any rank, no more tasks start, the running ones
// see their context end, and Run returns that error on every rank once they have returned.
func Run[In, Out any](ctx context.Context, comm mpi.Comm, task func(context.Context, In) (Out, error), options Options,
	lead func(*Executor[In, Out]) error,
) (err error) {
	private, parallel, err := assemble(comm, cmp.Or(options.Parallel, 1))
	if err != nil {
		return fmt.Errorf("pool: %w", err)
	}
	defer func() { err = cmp.Or(err, private.Free()) }()
	if private.Rank() != root {
		return work(ctx, private, task, options.Parallel)
	}

	// The root's worker is like any other, and learns the outcome in the same way.
	outcome := make(chan error)
	go func() { outcome <- work(ctx, private, task, options.Parallel) }()
	e := newExecutor[In, Out](private, parallel, options)
	err = errors.New("the function that leads the pool did not return")
	defer func() {
		if err != nil {
			e.stop(failureOf(noTask, root, err))
		}
		err = cmp.Or(err, e.finish(), <-outcome)
	}()
	if err := e.open(parallel, task); err != nil {
		return fmt.Errorf("pool: %w", err)
	}
	return lead(e)
}

// assemble makes the pool's own communicator, and tells the root how many tasks each rank runs
// at once. It waits for all ranks even if the context ends, since they would wait for this one.
func assemble(comm mpi.Comm, own int) (private mpi.Comm, parallel []int, err error) {
	if err := cached.Intra(comm); err != nil {
		return private, nil, err
	}
	private, request, err := comm.Idup()
	if err := await(request, err); err != nil {
		return private, nil, err
	}
	if private.Rank() == root {
		parallel = make([]int, private.Size())
	}
	// The death of a worker is an error that the pool handles itself.
	err = errors.Join(private.SetErrhandler(mpi.ErrorsReturn), await(private.Igather(mpi.Ptr(&own), mpi.Slice(parallel), root)))
	if err != nil {
		err = errors.Join(err, private.Free())
	}
	return private, parallel, err
}

func await(request mpi.Request, err error) error {
	if err == nil {
		_, err = request.WaitContext(context.Background())
	}
	return err
}
