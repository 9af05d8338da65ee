package conventions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher/launchertest"
	"github.com/mpigen/mpigen/specs"
)

const crossCompiler, emulator = "aarch64-linux-gnu-gcc", "qemu-aarch64-static"

func run(t *testing.T, input []byte, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "env", command...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func TestEverySignatureInApplesConvention(t *testing.T) {
	for _, tool := range []string{"clang", crossCompiler, emulator} {
		if _, err := exec.LookPath(tool); err != nil {
			launchertest.Missing(t, err)
		}
	}
	dir := t.TempDir()
	caller := filepath.Join(dir, "caller")
	run(t, nil, "CGO_ENABLED=1", "GOARCH=arm64", "CC="+crossCompiler, "go", "build", "-buildvcs=false", "-tags=appleabi", "-o", caller, "./testdata/caller")
	generated, _ := descriptors(t)
	input, _ := json.Marshal(generated)
	for description, handle := range map[string]string{"MPICH Version: 5.0": "int", "Open MPI v5.0": "void *"} {
		source, n := callees(generated, handle)
		object, library := filepath.Join(dir, "callees.o"), filepath.Join(dir, "libmpi.so")
		run(t, []byte(source), "clang", "--target=arm64-apple-macos-elf", "-fno-stack-protector", "-w", "-c", "-o", object, "-xc", "-")
		run(t, fmt.Appendf(nil, identity, description), crossCompiler, "-shared", "-fPIC", "-o", library, object, "-xc", "-")
		got := run(t, input, "MPIGEN_LIBMPI="+library, "../../scripts/qemu-arm64", "-L", "/usr/aarch64-linux-gnu", caller)
		if want := fmt.Sprintln(n, "right"); got != want {
			t.Errorf("with handles of type %s, want %sgot %s", handle, want, got)
		}
	}
}

const identity = `#include <string.h>
int PMPI_Initialized(int *flag) { return *flag = 0; }
int PMPI_Get_library_version(char *text, int *n) { strcpy(text, %q); return *n = 0; }
`

var (
	isHandle = regexp.MustCompile(`^MPI_(Comm|Datatype|Errhandler|Group|Info|Message|Op|Request|Session|Win)$`)
	isInt    = regexp.MustCompile(`^(const )?(int|MPI_Fint|MPI_T_cb_safety|MPI_T_source_order)$`)
)

// callees defines each procedure with the C types of its page, and not with the widths of its descriptor.
func callees(generated []descriptor, handle string) (source string, n int) {
	defined := map[string]bool{}
	for _, d := range generated {
		for _, name := range []string{d.Name, d.Large} {
			p := specs.Checked()[name]
			if p == nil || strings.HasPrefix(name, "MPIX_") {
				continue
			}
			if n++; defined[name] {
				continue
			}
			defined[name] = true
			var params, checks []string
			for i, param := range p.Params {
				ctype := "long"
				if isHandle.MatchString(param.CType) {
					ctype = handle
				} else if isInt.MatchString(param.CType) {
					ctype = "int"
				}
				params = append(params, fmt.Sprintf("%s a%d", ctype, i))
				checks = append(checks, fmt.Sprintf(" | (a%[1]d != (%[2]s)(%[3]d * 0x0101010101010101)) << %[1]d", i, ctype, i+1))
			}
			source += fmt.Sprintf("int %s(%s) { return 0%s; }\n", name, strings.Join(params, ", "), strings.Join(checks, ""))
		}
	}
	return source, n
}
