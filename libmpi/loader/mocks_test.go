package loader

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
)

// These tests use mocks, for libraries that cannot be installed here.

func buildLibrary(t *testing.T, path, source string) string {
	t.Helper()
	return build(t, path, source, "-shared", "-fPIC")
}

func build(t *testing.T, path, source string, flags ...string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	cc := exec.CommandContext(t.Context(), "cc", append(flags, "-o", path, "-xc", "-")...)
	cc.Stdin = strings.NewReader(source)
	if messages, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, messages)
	}
	return path
}

// mock is the source of a library that describes itself so.
func mock(description string) string {
	return fmt.Sprintf(`#include <string.h>
		int PMPI_Initialized(int *flag) { return *flag = 0; }
		int PMPI_Get_library_version(char *text, int *n) { *n = strlen(strcpy(text, %q)); return 0; }`, description)
}

const (
	claimsTheStandard = "\nint PMPI_Abi_get_version(int *major, int *minor) { *major = 1; return *minor = 0; }"
	finalConstants    = "\nint PMPI_Errhandler_toint(long handle) { return handle; }"
	draftConstants    = "\nint PMPI_Errhandler_toint(long handle) { return 0x54000000; }"
)

// loadUnder loads the library in a child of a launcher with the given name, which starts it and no more.
func loadUnder(t *testing.T, prefix, launcher string, env ...string) (got report) {
	t.Helper()
	program := build(t, filepath.Join(prefix, "bin", launcher), `#include <unistd.h>
		#include <sys/wait.h>
		int main(int argc, char **argv) { return fork() ? wait(0) < 0 : execv(argv[1], argv + 1); }`)
	cmd := exec.CommandContext(t.Context(), program, os.Args[0])
	cmd.Env = slices.Concat(os.Environ(), []string{childSetting, "MPIGEN_LIBMPI=", "LD_LIBRARY_PATH="}, env)
	output, err := cmd.CombinedOutput()
	if err := errors.Join(err, json.Unmarshal(output, &got)); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return got
}

func TestOpenMPI6(t *testing.T) {
	prefix, source := t.TempDir(), mock("Open MPI v6.0.0, package: Open MPI")
	buildLibrary(t, prefix+"/lib/libmpi.so.80", source)
	if got := loadUnder(t, prefix, "prterun", "OMPI_COMM_WORLD_SIZE=1"); !strings.Contains(got.Error, "ABI of Open MPI 6.0.0 is not known") {
		t.Errorf("with its native library alone: got %v, %q", &got.Library, got.Error)
	}
	standard := buildLibrary(t, prefix+"/lib/libmpi_abi.so.1", source+claimsTheStandard+finalConstants)
	got := loadUnder(t, prefix, "prterun", "OMPI_COMM_WORLD_SIZE=1")
	if l := got.Library; l.Path != standard || l.Family != abi.Standard || l.Base != identity.OpenMPI {
		t.Errorf("got %#v, %q", l, got.Error)
	}
	if !slices.Contains(got.Rows, "single-copy-overruns") || slices.Contains(got.Rows, "exit-handlers") {
		t.Errorf("the rows are not those of Open MPI: %v", got.Rows)
	}
}

func TestADraftOfTheStandardABIIsRefused(t *testing.T) {
	var got report
	path := buildLibrary(t, t.TempDir()+"/libmpi_abi.so.1", mock("Acme MPI")+claimsTheStandard+draftConstants)
	if loadWith(t, []string{"MPIGEN_LIBMPI=" + path}, &got); !strings.Contains(got.Error, "those of a draft") {
		t.Errorf("got %v, %q", &got.Library, got.Error)
	}
}

func TestALaunchersOwnLibraryThatMakesWorldsOfOne(t *testing.T) {
	prefix := t.TempDir()
	buildLibrary(t, prefix+"/lib/libmpich.so.12", mock("MPICH Version: 4.2.0"))
	got := loadUnder(t, prefix, "hydra_pmi_proxy", "MPI_LOCALNRANKS=2", "PMI_SIZE=2")
	if !strings.Contains(got.WorldError, "Ubuntu 24.04") || strings.Contains(got.WorldError, "use the library's own") {
		t.Errorf("got %q, %q", got.Error, got.WorldError)
	}
}

func TestCrayMPICH(t *testing.T) {
	root := t.TempDir()
	// It calls itself Cray's only if the transport library, when wanted, came first.
	path := buildLibrary(t, root+"/lib/libmpi_gnu_123.so.12", `#include <stdlib.h>
		#include <string.h>
		extern int transport __attribute__((weak));
		int PMPI_Initialized(int *flag) { return *flag = 0; }
		int PMPI_Get_library_version(char *text, int *n) {
			strcpy(text, &transport ? "CRAY MPICH version 8.1.2 (ANL base 3.4a2)" : "CRAY MPICH version 8.1.1 (ANL base 3.4a2)");
			return *n = 0;
		}`)
	load := func(gpu string) (got report) {
		loadWith(t, []string{"CRAY_LD_LIBRARY_PATH=" + root + "/lib", "CRAY_MPICH_ROOTDIR=" + root, "MPICH_GPU_SUPPORT_ENABLED=" + gpu}, &got)
		return got
	}
	if got := load("1"); !strings.Contains(got.Error, "no GPU transport library") {
		t.Errorf("without a transport library: got %v, %q", &got.Library, got.Error)
	}
	buildLibrary(t, root+"/gtl/lib/libmpi_gtl_hsa.so.0", "int transport;")
	for gpu, want := range map[string]string{"0": "Cray MPICH 8.1.1", "1": "Cray MPICH 8.1.2"} {
		if got := load(gpu); got.Library.Path != path || got.Library.Version != want || got.Library.BaseRelease.String() != "3.4" {
			t.Errorf("with GPU support at %s: got %v, %q", gpu, &got.Library, got.Error)
		}
	}
}

func TestDefaultsSpareGPUs(t *testing.T) {
	dir := t.TempDir()
	load := func(description, preload string) []string {
		var got report
		loadWith(t, []string{"MPIGEN_LIBMPI=" + buildLibrary(t, dir+"/libmpi.so", mock(description)), "LD_PRELOAD=" + preload}, &got)
		return got.Defaults
	}
	cuda := build(t, dir+"/libcuda.so.1", "int cuInit;", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1")
	const rdma, yaksa = "OMPI_MCA_pml_ob1_send_pipeline_depth", "MPIR_CVAR_ENABLE_YAKSA_REDUCTION"
	for _, c := range []struct {
		description, preload, variable string
		set                            bool
	}{
		{"Open MPI v5.0.1", "", rdma, true}, {"Open MPI v5.0.1", cuda, rdma, false},
		{"MPICH Version: 4.0.2", "", yaksa, true}, {"MPICH Version: 4.3.0", "", yaksa, false},
	} {
		if got := load(c.description, c.preload); slices.Contains(got, c.variable) != c.set {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// A child that C code starts gets C's environment.
func TestDefaultsLeaveOnceMPIHasStarted(t *testing.T) {
	var got report
	library := buildLibrary(t, t.TempDir()+"/libmpi.so", mock("Open MPI v5.0.1"))
	loadWith(t, []string{"MPIGEN_LIBMPI=" + library, "OMPI_MCA_op=mine"}, &got)
	if !slices.Contains(got.Defaults, "OMPI_MCA_mpi_initial_errhandler") || slices.Contains(got.Defaults, "OMPI_MCA_op") || len(got.Lingering) > 0 {
		t.Errorf("%v were set, and %v stayed", got.Defaults, got.Lingering)
	}
}
