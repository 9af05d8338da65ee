package launcher

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// ownerVariable holds the id of the process that took the launcher's rank, for
// its children to see.
const ownerVariable = "MPIGEN_RANK_PID"

// A Launch describes how this process was started. The zero value stands for no
// launcher.
type Launch struct {
	Name      string     // for messages, such as "Open MPI's launcher"
	Program   string     // the executable that started us, if it can be seen
	Family    abi.Family // that the launcher serves; 0 for one that serves any
	Size      int        // the number of ranks started; 0 if the launcher does not say
	LocalSize int        // the number of them on this host; 0 likewise
	Slurm     bool       // srun, whose tasks need not be one MPI job
	Inherited bool       // the launcher started an ancestor, which took the rank
}

func (l Launch) String() string {
	if l.Program == "" {
		return l.Name
	}
	return fmt.Sprintf("%s (%s)", l.Name, l.Program)
}

// protocols lists the variables by which each launcher shows itself. Vendors'
// launchers come first, because they run inside Slurm steps.
var protocols = []struct {
	Launch
	mark, size, localSize string
}{
	{Launch{Name: "Open MPI's launcher", Family: abi.OpenMPI}, "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
	{Launch{Name: "MPICH's launcher", Family: abi.MPICH}, "MPI_LOCALNRANKS", "PMI_SIZE", "MPI_LOCALNRANKS"},
	{Launch{Name: "Slurm's srun", Slurm: true}, "SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_TASKS", ""},
	{Launch{Name: "a PMI launcher"}, "PMI_SIZE", "PMI_SIZE", ""},
}

// Started tells which launcher started this process.
func Started() Launch {
	_, program, ancestors := launcherOf(os.Getpid())
	inherited := slices.Contains(ancestors, number(ownerVariable))
	family := programs[filepath.Base(program)]
	for _, p := range protocols {
		// Under nested launchers, the outer one's variables are still set.
		if os.Getenv(p.mark) == "" || family != 0 && p.Family != 0 && p.Family != family {
			continue
		}
		launch := p.Launch
		launch.Size, launch.LocalSize, launch.Inherited = number(p.size), number(p.localSize), inherited
		if family != 0 {
			launch.Program, launch.Family = program, family
		}
		return launch
	}
	return Launch{}
}

// TakeRank records that this process has joined the job, so that the programs
// it runs know that the launcher's variables are not meant for them.
func TakeRank() error { return os.Setenv(ownerVariable, strconv.Itoa(os.Getpid())) }

// LeaveJob removes the launcher's variables from this process's environment.
func LeaveJob() error {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); describesRank(entry) {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// describesRank reports whether a launcher sets this environment entry to give a
// process its place in a job.
func describesRank(entry string) bool {
	has := func(prefix string) bool { return strings.HasPrefix(entry, prefix) }
	return has("PMIX_") && !has("PMIX_MCA_") && !has("PMIX_INSTALL_PREFIX=") || slices.ContainsFunc([]string{
		"PMI_", "HYDI_", "MPI_LOCAL", "PRTE_LAUNCHED=", "SLURM_STEP_NUM_TASKS=",
		"OMPI_COMM_WORLD_", "OMPI_WORLD_", "OMPI_UNIVERSE_SIZE=", "OMPI_APP_CTX_", "OMPI_NUM_APP_CTX=",
		"OMPI_FIRST_RANKS=", "OMPI_FILE_LOCATION=", "OMPI_PARENT_PORT=", "OMPI_ARGV=", "OMPI_COMMAND=",
		"OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix=", "OMPI_MCA_num_procs=",
	}, has)
}

func number(variable string) int {
	n, _ := strconv.Atoi(os.Getenv(variable))
	return n
}
