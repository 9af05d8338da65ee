package hugepage_test

import (
	"bytes"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/hugepage"
	"github.com/mpigen/mpigen/mpitest"
)

func TestReusedBuffersMove(t *testing.T) {
	hugepage.NeedsAdvice(t)
	const size = 8 << 20
	mpitest.Job{Ranks: 1, Unchecked: true, Env: []string{"GOGC=100"}}.Run(t, func(t *testing.T, world mpi.Comm) {
		direct, kept := bytes.Repeat([]byte{1}, size), bytes.Repeat([]byte{2}, size)
		request, err := world.SendInit(mpi.Slice(kept), mpi.ProcNull, 0)
		if err != nil {
			t.Fatal(err)
		}
		for name, use := range map[string]func() error{
			"blocking": func() error { return world.Send(mpi.Slice(direct), mpi.ProcNull, 0) },
			"persistent": func() error {
				if err := request.Start(); err != nil {
					return err
				}
				_, err := request.Wait()
				return err
			},
		} {
			before := hugepage.Held(t, "AnonHugePages")
			for uses := range 20 {
				if err := use(); err != nil {
					t.Fatal(err)
				}
				if moved := hugepage.Held(t, "AnonHugePages") - before; uses == 0 && moved > 0 || uses == 19 && moved < size/2 {
					t.Errorf("%s: %d bytes have moved after %d uses", name, moved, uses+1)
				}
			}
		}
		if err := request.Free(); err != nil {
			t.Error(err)
		}
	})
}
