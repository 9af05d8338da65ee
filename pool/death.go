package pool

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpix"
)

// Where the library has fault tolerance, and the job was started with it, the death of a
// worker is an error at the root. Elsewhere the launcher ends the job.

// maxLosses is how many ranks may die with one task, before it is taken for the cause.
const maxLosses = 3

func isDeath(err error) bool {
	return errors.Is(err, mpix.ErrProcFailed) || errors.Is(err, mpix.ErrProcFailedPending)
}

// bury adds the ranks that have died to gone, and gives their tasks to the others.
func (e *Executor[In, Out]) bury(gone map[int]bool) error {
	dead, err := deadRanks(e.comm)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, rank := range dead {
		for _, s := range e.slots[rank] {
			e.slotCount, e.appetite = e.slotCount-1, e.appetite-s.lastBatch
		}
		gone[rank], e.slots[rank] = true, nil
	}
	e.waiting = slices.DeleteFunc(e.waiting, func(s *standing) bool { return gone[s.rank] })
	for _, f := range e.out {
		rank := f.holder.rank
		if !gone[rank] {
			continue
		}
		e.takeBack(f)
		if f.losses++; f.losses < maxLosses {
			e.requeue(f)
		} else {
			e.giveUp(f, failureOf(f.Index, rank, fmt.Errorf("%d ranks have died with this task (%w)", f.losses, mpix.ErrProcFailed)))
		}
	}
	e.supplyWaiting()
	return err
}

// deadRanks acknowledges them too, so that a receive from any source works again.
func deadRanks(comm mpi.Comm) (ranks []int, err error) {
	failed, err := mpix.CommGetFailed(comm)
	if err != nil {
		return nil, err
	}
	all, err := comm.Group()
	if err != nil {
		return nil, errors.Join(err, failed.Free())
	}
	ranks = make([]int, failed.Size())
	for k := range ranks {
		ranks[k] = k
	}
	if _, err = mpix.CommAckFailed(comm, len(ranks)); err == nil {
		ranks, err = failed.TranslateRanks(ranks, all)
	}
	if err = errors.Join(err, failed.Free(), all.Free()); err != nil {
		return nil, err
	}
	return ranks, nil
}
