package loader

import (
	"fmt"
	"os"
	"slices"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
)

// CheckWorld compares the size of MPI_COMM_WORLD with the number of processes
// that the launcher started. Under another vendor's launcher a library does not
// fail: it runs each process as a world of one. Under srun, where independent
// tasks may be meant, a mismatch is only a warning on standard error.
//
// Call it once MPI is initialized. From then on, a program that this process
// runs is a world of its own.
func (l *Library) CheckWorld(size int) error {
	if err := launcher.TakeRank(); err != nil {
		return err
	}
	started := l.launch.Size
	if started == 0 {
		started = max(size, l.launch.LocalSize)
	}
	if size == started {
		return nil
	}
	problem := fmt.Sprintf("%v started %d processes, but %v made a world of %d", l.launch, started, l, size)
	if !l.launch.Slurm {
		return fmt.Errorf("%s: %s", problem, l.mismatchHint())
	}
	if task := os.Getenv("SLURM_PROCID"); task == "" || task == "0" {
		fmt.Fprintf(os.Stderr, "mpi: warning: %s; for one job, give srun the --mpi option that the library needs (see srun --mpi=list)\n", problem)
	}
	return nil
}

func (l *Library) mismatchHint() string {
	own := func(path string) bool { return sameFile(path, l.Path) }
	if l.launch.Program != "" && slices.ContainsFunc(launcher.LibrariesOf(l.launch.Program, l.launch.Family), own) {
		return "the launcher is the library's own, so the installation is broken, for C programs too. " +
			"Ubuntu 24.04's MPICH is known for this: it was built for PMIx, which its mpiexec does not speak. " +
			"Install another library, such as Open MPI"
	}
	return "use the library's own mpiexec, or set " + launcher.LibraryVariable + " to the launcher's library"
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// checkLauncher refuses the one pair for which MPI_Init would not return to let
// CheckWorld speak: MPICH, built without PMIx, aborts under a PMIx launcher.
// Older releases ignore the launcher instead, which is right for one process.
func (l *Library) checkLauncher() error {
	needsPMIx := os.Getenv("PMIX_NAMESPACE") != "" && l.launch.Name != "" && l.launch.Family != abi.MPICH
	lacksPMIx := l.Vendor == identity.MPICH && l.Symbol("PMIx_Init") == 0
	if needsPMIx && lacksPMIx && (l.Release.Major >= 5 || l.launch.Size > 1 && !l.launch.Slurm) {
		return fmt.Errorf("%v needs PMIx, which %v was built without: %s", l.launch, l, l.mismatchHint())
	}
	return nil
}
