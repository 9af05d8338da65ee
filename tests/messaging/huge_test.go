package messaging_test

import (
	"bytes"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestHugeCounts(t *testing.T) {
	if os.Getenv("MPIGEN_TEST_HUGE") != "1" {
		t.Skip("set MPIGEN_TEST_HUGE=1 to move more than 2^31 elements, in about 10 GB of memory")
	}
	mpitest.Job{Ranks: 2, Timeout: 10 * time.Minute}.Run(t, func(t *testing.T, world mpi.Comm) {
		const n = 1<<31 + 9
		data := make([]byte, n)
		marks := []int{0, 1<<31 - 2, 1<<31 - 1, 1 << 31, n - 1} // either side of where a long buffer is divided
		mark := func(value byte) {
			for _, k := range marks {
				data[k] = value
			}
		}
		marked := func(value byte) {
			t.Helper()
			for _, k := range marks {
				Equal(t, data[k], value)
			}
			Equal(t, bytes.Count(data, []byte{0}), n-len(marks))
		}
		if world.Rank() == 0 {
			mark(1)
			OK(t, world.Send(mpi.Slice(data), 1, 0))
		} else {
			status := Must(Must(world.Irecv(mpi.Slice(data), 0, 0))(t).Wait())(t)
			Equal(t, Must(status.GetCount(mpi.Uint8T))(t), n)
			Equal(t, Must(status.GetElements(mpi.Uint8T))(t), n)
		}
		marked(1)

		mark(byte(1 + world.Rank()))
		OK(t, world.Bcast(mpi.Slice(data), 1))
		marked(2)
		OK(t, world.Allreduce(mpi.InPlace, mpi.Slice(data), mpi.Sum))
		marked(4)

		// Only a large form can place a block so far in.
		err := world.Allgatherv(mpi.Slice([]byte{4}), mpi.Slice(data), []int{1, 1}, []int{0, n - 1})
		if !errors.Is(err, mpi.ErrCount) {
			OK(t, err)
		}
		marked(4)
	})
}
