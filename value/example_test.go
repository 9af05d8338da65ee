package value_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/exampletest"
	"github.com/mpigen/mpigen/value"
)

func TestMain(m *testing.M) { exampletest.Main(m) }

func TestExamples(t *testing.T) { exampletest.Run(t) }

// check stands for a program's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	type job struct {
		Name   string
		Params map[string]float64
	}
	ctx, world := context.Background(), mpi.CommWorld
	other := 1 - world.Rank()
	go func() { check(value.Send(ctx, world, job{"anneal", map[string]float64{"beta": 0.5}}, other, 0)) }()
	j, status, err := value.Recv[job](ctx, world, mpi.AnySource, 0)
	check(err)
	fmt.Println(j, status.Source == other)
	// Output: {anneal map[beta:0.5]} true
}

func ExampleRecv_timeout() {
	const tag = 1
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, _, err := value.Recv[string](ctx, mpi.CommWorld, mpi.AnySource, tag)
	if errors.Is(err, context.DeadlineExceeded) {
		fmt.Println("nothing yet; a later Recv gets whatever comes")
	}
	// Output: nothing yet; a later Recv gets whatever comes
}

func ExampleBcast() {
	var settings map[string]string
	if mpi.CommWorld.Rank() == 0 {
		settings = map[string]string{"grid": "fine"}
	}
	settings, err := value.Bcast(context.Background(), mpi.CommWorld, settings, 0)
	check(err)
	fmt.Println(settings["grid"])
	// Output: fine
}

func ExampleAllgather() {
	world := mpi.CommWorld
	greetings, err := value.Allgather(context.Background(), world, fmt.Sprint("hello from ", world.Rank()))
	check(err)
	fmt.Printf("%q\n", greetings)
	// Output: ["hello from 0" "hello from 1"]
}

func ExampleAllreduce() {
	counts := map[string]int{"ranks": 1}
	total, err := value.Allreduce(context.Background(), mpi.CommWorld, counts, func(a, b map[string]int) map[string]int {
		for word, count := range b {
			a[word] += count
		}
		return a
	})
	check(err)
	fmt.Println(total)
	// Output: map[ranks:2]
}

func ExampleRegister() {
	type circle struct{ Radius float64 }
	value.Register[circle]()

	message, _ := value.Marshal([]any{circle{2}, int8(3)})
	shapes, _ := value.Unmarshal[[]any](message)
	fmt.Printf("%T %T\n", shapes[0], shapes[1])
	// Output: value_test.circle int8
}

func ExampleMarshal() {
	type task struct{ Done chan bool }
	_, err := value.Marshal(task{})
	fmt.Println(err)

	message, _ := value.Marshal("text")
	_, err = value.Unmarshal[int](message)
	fmt.Println(err)
	// Output:
	// the value would not arrive whole: value_test.task.Done is a chan
	// the message is not of the expected type: want int, got "string"
}

func ExamplePortable() {
	message, _ := value.Marshal(value.Portable(fmt.Errorf("reading the grid: %w", io.EOF)))
	err, _ := value.Unmarshal[*value.PortableError](message)
	fmt.Println(err, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF))
	// Output: reading the grid: EOF true false
}
