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
		// Go may split the pages at a buffer's ends again, so only the inner ones count.
		const inner = size - 2<<20
		want := hugepage.Held(t, "AnonHugePages")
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
			for uses := range hugepage.Ample {
				if err := use(); err != nil {
					t.Fatal(err)
				}
				if uses == 0 && hugepage.Held(t, "AnonHugePages") > before {
					t.Errorf("%s: it has moved after one use", name)
				}
			}
			if want += inner; hugepage.Held(t, "AnonHugePages") < want {
				t.Errorf("%s: %d bytes are on huge pages, want %d", name, hugepage.Held(t, "AnonHugePages"), want)
			}
		}
		if err := request.Free(); err != nil {
			t.Error(err)
		}
	})
}
