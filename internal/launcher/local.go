package launcher

import (
	"os"
	"slices"
	"strings"
)

// local holds the settings for running many small jobs on one machine, by purpose.
var local = [][]string{
	{ // Containers often have no user but root.
		"OMPI_ALLOW_RUN_AS_ROOT=1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
	},
	{ // Allow more ranks than cores.
		"OMPI_MCA_rmaps_base_oversubscribe=1",
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
	},
	{ // Share the cores: bind no rank, and let the waiting ones yield.
		"OMPI_MCA_hwloc_base_binding_policy=none",
		"PRTE_MCA_hwloc_default_binding_policy=none",
		"OMPI_MCA_mpi_yield_when_idle=1",
		"MPIR_CVAR_CH4_PROGRESS_THROTTLE=1",
		"MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=256",
	},
	{ // Use shared memory, and loopback TCP, which Open MPI needs between spawned jobs.
		"OMPI_MCA_pml=ob1",
		"OMPI_MCA_btl=^ofi,uct,openib,smcuda,usnic",
		"OMPI_MCA_osc=^ucx,pt2pt",
		"OMPI_MCA_btl_tcp_if_include=lo",
		"OMPI_MCA_oob_tcp_if_include=lo",
		"UCX_TLS=self,posix", // with more, MPICH 5 fails to connect to a port
		"HYDRA_IFACE=lo",
		"I_MPI_FABRICS=shm",
		"I_MPI_HYDRA_IFACE=lo",
		"FI_SOCKETS_IFACE=lo",
		"FI_TCP_IFACE=lo",
	},
	{ // End a failed job without a pause between SIGTERM and SIGKILL.
		"OMPI_MCA_odls_base_sigkill_timeout=0",
	},
}

// LocalEnv returns the settings that let a job run as root, on more ranks than
// cores and without a network, less those that the user has set.
func LocalEnv() []string { return slices.Concat(LocalGroups()...) }

// LocalGroups is [LocalEnv] with one group for each purpose.
func LocalGroups() [][]string {
	var groups [][]string
	for _, group := range local {
		groups = append(groups, slices.DeleteFunc(slices.Clone(group), setByUser))
	}
	return groups
}

func setByUser(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	_, set := os.LookupEnv(name)
	// Open MPI refuses a list of interfaces to include beside one to exclude.
	_, excluded := os.LookupEnv(strings.Replace(name, "_if_include", "_if_exclude", 1))
	return set || excluded
}
