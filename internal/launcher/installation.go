package launcher

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// LibraryVariable is the environment variable that chooses the library.
const LibraryVariable = "MPIGEN_LIBMPI"

// InstallHint tells a user how to get a library and its launcher.
const InstallHint = "install one (Debian, Ubuntu: apt install openmpi-bin; Fedora: dnf install openmpi, then module load mpi; conda: conda install openmpi)"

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
	if libraries := LibrariesBeside(program, abi.Standard); len(libraries) > 0 {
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

// LibraryNames returns the file names under which a family's library is
// installed; for family 0, those of every family.
func LibraryNames(family abi.Family) []string {
	switch family {
	case abi.OpenMPI:
		return []string{"libmpi.so.40"}
	case abi.MPICH:
		return []string{"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"}
	case abi.Standard:
		return []string{"libmpi_abi.so.1", "libmpi_abi.so"}
	}
	return slices.Concat(LibraryNames(abi.OpenMPI), LibraryNames(abi.MPICH), LibraryNames(abi.Standard), []string{"libmpi.so"})
}

// LibrariesBeside returns the libraries of a family that were installed under
// the same prefix as a program.
func LibrariesBeside(program string, family abi.Family) []string {
	multiarch := map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[runtime.GOARCH]
	root := prefix(resolve(program))
	var dirs []string
	for _, dir := range []string{"lib64", "lib/" + multiarch, "lib", "lib/release"} {
		dirs = append(dirs, filepath.Join(root, dir))
	}
	return LibrariesIn(dirs, family)
}

// LibrariesIn returns the libraries of a family that the folders hold.
func LibrariesIn(dirs []string, family abi.Family) []string {
	var paths []string
	for _, dir := range dirs {
		for _, name := range LibraryNames(family) {
			if path := filepath.Join(dir, name); dir != "" && exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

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
