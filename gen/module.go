package gen

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/mpigen/mpigen/gen/emit"
)

// importPath returns the import path of a folder, which need not exist, and the
// folder of its module. One that lies in no module gets the path of our own bindings.
func importPath(out string) (root, moduleDir string, err error) {
	if out, err = filepath.Abs(out); err != nil {
		return "", "", err
	}
	for dir := out; ; dir = filepath.Dir(dir) {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			module := modfile.ModulePath(data)
			if module == "" {
				return "", "", fmt.Errorf("%s has no module line", filepath.Join(dir, "go.mod"))
			}
			within, err := filepath.Rel(dir, out)
			return path.Join(module, filepath.ToSlash(within)), dir, err
		}
		if dir == filepath.Dir(dir) {
			return emit.Module + "/generated", "", nil
		}
	}
}
