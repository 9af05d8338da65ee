package launcher

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// LibraryVariable is the environment variable that chooses the library.
const LibraryVariable = "MPIGEN_LIBMPI"

// InstallHint tells a user how to get a library and its launcher.
const InstallHint = "install one (Debian, Ubuntu: apt install openmpi-bin; Fedora: dnf install openmpi, then module load mpi; macOS: brew install open-mpi; conda: conda install openmpi)"

// ErrNone reports that no launcher is installed.
var ErrNone = errors.New("no MPI launcher (mpiexec) is on PATH: " + InstallHint)

// An Installation is a launcher and a library to run under it.
type Installation struct {
	Name     string     // short and unique, such as "openmpi" or "mpich5-abi"
	Launcher string     // the absolute path of mpiexec
	Library  string     // the path of the library, if one lies beside the launcher
	Family   abi.Family // of the library; 0 if the launcher is not one that we know
}

// Find returns the installations of the launchers that MPIEXECS lists, or else
// of the first launcher on PATH. A standard-ABI library beside a launcher makes
// an installation of its own.
func Find() ([]Installation, error) {
	commands := strings.Fields(os.Getenv("MPIEXECS"))
	if len(commands) == 0 {
		path := OnPath()
		if path == "" {
			return nil, ErrNone
		}
		commands = []string{path}
	}
	var found []Installation
	for _, command := range commands {
		path, err := exec.LookPath(command)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, fmt.Errorf("MPIEXECS: %w", err)
		}
		for _, in := range installations(path) {
			for slices.ContainsFunc(found, func(other Installation) bool { return other.Name == in.Name }) {
				in.Name += "_"
			}
			found = append(found, in)
		}
	}
	return found, nil
}

// OnPath returns the path of the first launcher on PATH, or "".
func OnPath() string {
	for _, name := range []string{"mpiexec", "mpirun", "mpiexec.openmpi", "mpiexec.mpich"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func installations(path string) []Installation {
	program := resolve(path)
	native := Installation{Name: filepath.Base(prefix(program)), Launcher: path, Family: FamilyOf(path)}
	if system := native.Name == "usr" || native.Name == "local"; system {
		native.Name = strings.ToLower(strings.ReplaceAll(native.Family.String(), " ", ""))
	}
	if libraries := LibrariesBeside(program, native.Family); len(libraries) > 0 {
		native.Library = libraries[0]
	}
	found := []Installation{native}
	// Intel's has the constants of a draft, and the loader refuses it.
	if libraries := LibrariesBeside(program, abi.Standard); len(libraries) > 0 && !isIntel(program) {
		found = append(found, Installation{native.Name + "-abi", path, libraries[0], abi.Standard})
	}
	return found
}

// programs maps the executables that start ranks to the family that they serve.
var programs = map[string]abi.Family{
	"orterun": abi.OpenMPI, "orted": abi.OpenMPI,
	"prterun": abi.OpenMPI, "prte": abi.OpenMPI, "prted": abi.OpenMPI,
	"mpiexec.hydra": abi.MPICH, "hydra_pmi_proxy": abi.MPICH, "mpiexec.gforker": abi.MPICH,
}

// FamilyOf returns the family that the launcher at path serves, or 0.
func FamilyOf(path string) abi.Family {
	program := resolve(path)
	if family, ok := programs[filepath.Base(program)]; ok {
		return family
	}
	// Open MPI 5's mpirun and Intel's mpiexec are front ends, known by their neighbours.
	switch dir := filepath.Dir(program); {
	case !strings.HasPrefix(filepath.Base(program), "mpi"):
	case exists(filepath.Join(dir, "ompi_info")):
		return abi.OpenMPI
	case exists(filepath.Join(dir, "mpiexec.hydra")):
		return abi.MPICH
	}
	return 0
}

func isIntel(program string) bool { return exists(filepath.Join(filepath.Dir(program), "impi_info")) }

func prefix(program string) string { return filepath.Dir(filepath.Dir(program)) }

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
