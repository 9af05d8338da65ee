package objects

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestConversionsOfAMock(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		path, job := fixture(1, func() string { return lib.C(t).Build(t, "-shared", "-fPIC", "testdata/datarep.c") })
		job.Env = append(job.Env, "LD_PRELOAD="+path)
		lib.Run(t, job, intsAsBytes)
	})
}

func intsAsBytes(t *testing.T, _ mpi.Comm) {
	var positions []int64
	each := func(convert func(item *int32, stored *byte)) mpi.Conversion {
		return func(user unsafe.Pointer, datatype mpi.Datatype, count int, file unsafe.Pointer, position int64) error {
			expect.Equal(t, datatype == mpi.Int, true)
			positions = append(positions, position)
			for k := range count {
				convert(&unsafe.Slice((*int32)(user), count)[k], &unsafe.Slice((*byte)(file), count)[k])
			}
			return nil
		}
	}
	read := each(func(item *int32, stored *byte) { *item = int32(*stored) })
	write := each(func(item *int32, stored *byte) { *stored = byte(*item) })
	expect.OK(t, mpi.RegisterDatarep("bytes", read, write, func(mpi.Datatype) (int, error) { return 1, nil }))
	expect.Equal(t, positions, []int64{1 << 40, 3})

	unknown := fmt.Errorf("an unknown type (%w)", mpi.ErrType)
	expect.Is(t, mpi.RegisterDatarep("none", read, write, func(mpi.Datatype) (int, error) { return 0, unknown }), unknown)
}
