package jobs

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// inSessions starts and ends MPI several times, as far as the library can, and returns the rank.
func inSessions(t *testing.T, rounds int, work func(round int, world mpi.Group)) (rank int) {
	for round := range rounds {
		session, err := mpi.SessionInit(mpi.InfoNull, mpi.ErrorsReturn)
		if errors.Is(err, errors.ErrUnsupported) || round > 0 && err != nil && workaround.NoRestart.On() {
			break
		}
		must(t, err)
		group := expect.Must(session.GroupFromSessionPset("mpi://WORLD"))(t)
		rank = group.Rank()
		work(round, group)
		must(t, errors.Join(group.Free(), session.Finalize()))
	}
	return rank
}

func TestWorkAfterSessionsIsNotCutShort(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			linger(inSessions(t, 2, func(int, mpi.Group) {}))
		}), "done", 2)
	})
}

func TestRanksStartAgainAtTheirOwnPace(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			inSessions(t, 4, func(round int, world mpi.Group) {
				comm := expect.Must(world.CommCreateFromGroup(fmt.Sprint("round ", round), mpi.Info{}, mpi.ErrorsReturn))(t)
				told := round + 10*comm.Rank()
				must(t, errors.Join(comm.Bcast(mpi.Ptr(&told), 1), comm.Free()))
				expect.Equal(t, told, round+10)
				if world.Rank() == round%2 { // the other is then in its next start when this one ends
					time.Sleep(200 * time.Millisecond)
				}
			})
			fmt.Println("done")
		}), "done", 2)
	})
}
