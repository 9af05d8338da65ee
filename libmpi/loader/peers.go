package loader

import (
	"hash/crc32"
	"os"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Peers says whether the other ranks of the world will take part in an exchange that only mpigen knows of.
type Peers int

// The answers. All the ranks that started MPI with [Library.StartWorld] get the same one.
const (
	// PeersUnknown is the answer where other code started MPI, where there are only sessions,
	// and under a launcher whose key-value store cannot be reached.
	PeersUnknown Peers = iota
	// AllOurs says that mpigen started MPI on every rank.
	AllOurs
	// Mixed says that on some rank it did not: that rank is written in C or Python, say.
	Mixed
)

// Peers tells of the ranks of MPI_COMM_WORLD, and not of processes that join later. It never waits.
func (l *Library) Peers() Peers { return l.peers }

// PeersAgree reports whether they are [AllOurs] and all have the same value of MPIGEN_CHECK,
// with which mpigen makes exchanges of its own. A launcher may not pass a variable to other hosts.
func (l *Library) PeersAgree() bool { return l.peersAgree }

func ownMark() uint32 { return crc32.ChecksumIEEE([]byte(os.Getenv("MPIGEN_CHECK"))) }

// A store is the launcher's key-value store. A rank leaves a mark there before MPI_Init, in which
// the library exchanges all keys, so afterwards a mark that is absent will never come.
type store interface {
	mark(value uint32) bool
	markOf(rank int) (value uint32, found bool)
	close()
}

func (l *Library) openStore() store {
	switch {
	case l.launch.Family == abi.MPICH && l.Base == identity.MPICH:
		return openPMI(l.watcher.pmi)
	case l.launch.Name != "" && l.Base == identity.OpenMPI:
		return openPMIx(l.Path, l.launch.LocalSize == l.launch.Size)
	}
	return nil
}

// StartWorld runs start, which calls MPI_Init_thread and reports whether that succeeded.
// It keeps Go's signal handlers, and finds the answer for [Library.Peers].
func (l *Library) StartWorld(start func() bool) (ok bool) {
	KeepSignals(func() {
		s := l.openStore()
		if s != nil {
			defer s.close()
		}
		marked := s != nil && s.mark(ownMark())
		if ok = start(); !ok {
			return
		}
		switch size := l.worldSize(); {
		case size == 1:
			l.peers, l.peersAgree = AllOurs, true
		case marked:
			l.peers, l.peersAgree = survey(s, size)
		}
		if workaround.ThreadLevelsDiffer.On() && l.peers == Mixed {
			l.matchThreadLevel(func(rank int) bool {
				_, found := s.markOf(rank)
				return found
			})
		}
		l.sharesMemory = (!workaround.SingleCopyOverruns.On() || l.allowCopiesThatFit()) && l.launch.LocalSize == l.launch.Size
		if workaround.RDMACompareAndSwap.On() && l.peers != Mixed {
			setOpenMPIVariable("osc_rdma_priority", 99) // just below the shared-memory component
		}
	})
	return ok
}

// maxSurveyed bounds the questions to the launcher, which would grow as the square of the job.
const maxSurveyed = 256

// survey asks about every rank of a small world, and about the same evenly spread ranks
// of a large one. Launchers give each program a block of ranks.
func survey(s store, size int) (peers Peers, agree bool) {
	n, own := min(size, maxSurveyed), ownMark()
	agree = true
	for i := range n {
		mark, found := s.markOf(i * (size - 1) / (n - 1))
		if !found {
			return Mixed, false
		}
		agree = agree && mark == own
	}
	return AllOurs, agree
}

func (l *Library) worldSize() int {
	return process.askOf("PMPI_Comm_size", uintptr(l.constants["MPI_COMM_WORLD"]))
}
