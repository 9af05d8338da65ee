package launcher

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// libraryNames lists the files of each family by their names on Linux. Cray builds one for each compiler.
var libraryNames = map[abi.Family][]string{
	abi.OpenMPI:  {"libmpi.so.40"},
	abi.MPICH:    {"libmpi.so.12", "libmpich.so.12", "libmpi.so.0", "libmpi_gnu*.so.12", "libmpi_cray.so.12"},
	abi.Standard: {"libmpi_abi.so.1", "libmpi_abi.so"},
}

// LibraryNames returns the names under which a family's library is installed; for family 0,
// those of every family. A name may be a pattern.
func LibraryNames(family abi.Family) []string {
	names := slices.Clone(libraryNames[family])
	if family == 0 {
		names = slices.Concat(libraryNames[abi.OpenMPI], libraryNames[abi.MPICH], libraryNames[abi.Standard], []string{"libmpi.so"})
	}
	for i, name := range names {
		names[i] = nameOn(runtime.GOOS, name)
	}
	return names
}

// nameOn gives the name of a library on a system: libmpi.so.40 is libmpi.40.dylib on macOS.
func nameOn(system, name string) string {
	if system == "darwin" {
		return strings.Replace(name, ".so", "", 1) + ".dylib"
	}
	return name
}

// LibrariesBeside returns the libraries of a family that were installed under
// the same prefix as a program.
func LibrariesBeside(program string, family abi.Family) []string {
	return LibrariesIn(foldersBeside(program), family)
}

// LibrariesOf returns the libraries that belong to a launcher of the family, the best first.
// Where none has a name that we know, it is whatever is called libmpi.
func LibrariesOf(program string, family abi.Family) []string {
	native := LibrariesBeside(program, family)
	if len(native) == 0 {
		native = matching(foldersBeside(program), []string{nameOn(runtime.GOOS, "libmpi.so.*")})
		native = native[:min(len(native), 1)] // the others are the same file
	}
	return append(native, LibrariesBeside(program, abi.Standard)...)
}

func foldersBeside(program string) (dirs []string) {
	multiarch := map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[runtime.GOARCH]
	for _, dir := range []string{"lib64", "lib/" + multiarch, "lib", "lib/release"} {
		dirs = append(dirs, filepath.Join(prefix(resolve(program)), dir))
	}
	return dirs
}

// LibrariesIn returns the libraries of a family that the folders hold.
func LibrariesIn(dirs []string, family abi.Family) []string {
	return matching(dirs, LibraryNames(family))
}

func matching(dirs, patterns []string) (paths []string) {
	for _, dir := range slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return dir == "" }) {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(dir), pattern) // the folder's own name is no pattern
			for _, name := range names {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}
