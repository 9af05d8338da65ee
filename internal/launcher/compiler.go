package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// A Compiler builds C or Fortran code against one library.
type Compiler struct {
	Command      string   // the system's compiler
	CompileFlags []string // find mpi.h or the Fortran modules
	LinkFlags    []string // link the library, and find it at run time
}

// C returns the C compiler for the installation: $CC or cc, with mpicc's flags. The error
// matches [errors.ErrUnsupported] for Intel's run-time package, which has no headers.
func (in Installation) C(ctx context.Context) (Compiler, error) {
	wrapper := "mpicc"
	if in.Family == abi.Standard {
		wrapper = "mpicc_abi"
	}
	return in.compiler(ctx, cmp.Or(os.Getenv("CC"), "cc"), wrapper)
}

// Fortran returns the Fortran compiler for the installation: $FC or gfortran,
// with mpifort's flags. The error matches [errors.ErrUnsupported] for a
// standard-ABI library, which has no Fortran interface.
func (in Installation) Fortran(ctx context.Context) (Compiler, error) {
	if in.Family == abi.Standard {
		return Compiler{}, fmt.Errorf("%s has no Fortran interface: %w", in.Name, errors.ErrUnsupported)
	}
	return in.compiler(ctx, cmp.Or(os.Getenv("FC"), "gfortran"), "mpifort")
}

// compiler takes only the flags from the wrapper, because the compiler that a
// packaged wrapper names is often not installed.
func (in Installation) compiler(ctx context.Context, command, wrapper string) (Compiler, error) {
	if _, err := exec.LookPath(command); err != nil {
		return Compiler{}, err
	}
	wrapper = filepath.Join(filepath.Dir(resolve(in.Launcher)), wrapper)
	// Debian keeps both vendors in one folder, apart by a suffix.
	if suffixed := wrapper + map[abi.Family]string{abi.OpenMPI: ".openmpi", abi.MPICH: ".mpich"}[in.Family]; exists(suffixed) {
		wrapper = suffixed
	}
	if !exists(wrapper) && isIntel(resolve(in.Launcher)) {
		return Compiler{}, fmt.Errorf("%s is Intel's run time alone, without headers: %w", in.Name, errors.ErrUnsupported)
	}
	shown, err := exec.CommandContext(ctx, wrapper, "-show").Output()
	if err != nil {
		return Compiler{}, fmt.Errorf("%s -show: %w", wrapper, err)
	}
	c := Compiler{Command: command}
	for _, flag := range strings.Fields(string(shown)) {
		switch flag[:min(2, len(flag))] {
		case "-I", "-D":
			c.CompileFlags = append(c.CompileFlags, flag)
		case "-L":
			c.LinkFlags = append(c.LinkFlags, flag, "-Wl,-rpath,"+flag[2:])
		case "-l":
			c.LinkFlags = append(c.LinkFlags, flag)
		}
	}
	// A library's own dependencies may be newer than the system's linker knows.
	c.LinkFlags = append(c.LinkFlags, "-Wl,--allow-shlib-undefined")
	return c, nil
}

// Build compiles and links args, which are sources and flags, into output.
func (c Compiler) Build(ctx context.Context, output string, args ...string) error {
	cmd := exec.CommandContext(ctx, c.Command, slices.Concat(c.CompileFlags, []string{"-o", output}, args, c.LinkFlags)...)
	if messages, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, messages)
	}
	return nil
}
