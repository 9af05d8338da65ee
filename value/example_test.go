package value_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value"
)

func Example() {
	type job struct {
		Name   string
		Params map[string]float64
	}
	mpi.Main(func(world mpi.Comm) error {
		ctx := context.Background()
		switch world.Rank() {
		case 0:
			return value.Send(ctx, world, job{"anneal", map[string]float64{"beta": 0.5}}, 1, 0)
		case 1:
			j, status, err := value.Recv[job](ctx, world, mpi.AnySource, 0)
			fmt.Println(j.Name, "from rank", status.Source)
			return err
		}
		return nil
	})
}

func ExampleRecv_timeout() {
	mpi.Main(func(world mpi.Comm) error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _, err := value.Recv[string](ctx, world, mpi.AnySource, mpi.AnyTag)
		if errors.Is(err, context.DeadlineExceeded) {
			fmt.Println("nothing yet; a later Recv gets whatever comes")
			return nil
		}
		return err
	})
}

func ExampleBcast() {
	mpi.Main(func(world mpi.Comm) error {
		var settings map[string]string
		if world.Rank() == 0 {
			settings = map[string]string{"grid": "fine"}
		}
		settings, err := value.Bcast(context.Background(), world, settings, 0)
		fmt.Println(settings["grid"])
		return err
	})
}

func ExampleGather() {
	mpi.Main(func(world mpi.Comm) error {
		greetings, err := value.Gather(context.Background(), world, fmt.Sprint("hello from ", world.Rank()), 0)
		for _, greeting := range greetings {
			fmt.Println(greeting)
		}
		return err
	})
}

func ExampleAllreduce() {
	mpi.Main(func(world mpi.Comm) error {
		counts := map[string]int{"ranks": 1}
		total, err := value.Allreduce(context.Background(), world, counts, func(a, b map[string]int) map[string]int {
			for word, count := range b {
				a[word] += count
			}
			return a
		})
		fmt.Println(total["ranks"])
		return err
	})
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
