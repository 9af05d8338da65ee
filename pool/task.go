package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/mpigen/mpigen/value"
)

// An encodedTask takes and returns messages, which keeps the types out of the worker.
type encodedTask func(ctx context.Context, input []byte) ([]byte, error)

func encoded[In, Out any](task func(context.Context, In) (Out, error)) encodedTask {
	return func(ctx context.Context, message []byte) ([]byte, error) {
		input, err := value.Unmarshal[In](message)
		if err != nil {
			return nil, err
		}
		output, err := task(ctx, input)
		if err != nil {
			return nil, err
		}
		return value.Marshal(output)
	}
}

// An ending is how one run of a task ended. The stack is that of a panic.
type ending struct {
	output []byte
	err    error
	stack  string
}

var errGoexit = errors.New("the task called runtime.Goexit")

// run calls ended however the task ends. A timeout of zero is none.
func (task encodedTask) run(ctx context.Context, input []byte, timeout time.Duration, ended func(ending)) {
	if timeout > 0 {
		ended(task.runTimed(ctx, input, timeout))
		return
	}
	e := ending{err: errGoexit}
	defer func() {
		if panicked := recover(); panicked != nil {
			e = ending{err: panicError(panicked), stack: string(debug.Stack())}
		}
		ended(e)
	}()
	e.output, e.err = task(ctx, input)
}

// runTimed leaves a task behind that outlasts its timeout, since Go cannot stop a goroutine.
func (task encodedTask) runTimed(ctx context.Context, input []byte, timeout time.Duration) ending {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ended := make(chan ending, 1)
	go task.run(ctx, input, 0, func(e ending) { ended <- e })
	select {
	case e := <-ended:
		return e
	case <-time.After(max(timeout, timeout+lenience)): // the sum may overflow
		return ending{err: fmt.Errorf("the task is still running after its timeout of %v: %w", timeout, context.DeadlineExceeded)}
	}
}

func panicError(panicked any) error {
	if err, ok := panicked.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", panicked)
}
