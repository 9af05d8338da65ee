package gen

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/mpigen/mpigen/gen/emit"
)

// importPath returns the import path of a folder, which need not exist, and the folder of its module.
func importPath(out string) (root, moduleDir string, err error) {
	if out, err = filepath.Abs(out); err != nil {
		return "", "", err
	}
	for dir := out; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			return "", "", fmt.Errorf("%s is a file, not a folder", dir)
		}
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			root, err := importPathWithin(dir, modfile.ModulePath(data), out)
			return root, dir, err
		}
		if dir == filepath.Dir(dir) {
			return "", "", errors.New(`it is in no Go module, and the generated packages import each other by their module's path; run "go mod init NAME" in a folder above it`)
		}
	}
}

func importPathWithin(moduleDir, modulePath, out string) (string, error) {
	if modulePath == "" {
		return "", fmt.Errorf("%s has no module line", filepath.Join(moduleDir, "go.mod"))
	}
	within, err := filepath.Rel(moduleDir, out)
	if err != nil {
		return "", err
	}
	within = filepath.ToSlash(within)
	if strings.Contains("/"+within+"/", "/vendor/") {
		return "", errors.New(`Go cannot import from a folder named "vendor"; choose another name`)
	}
	root := path.Join(modulePath, within)
	if err := module.CheckImportPath(root); err != nil {
		return "", fmt.Errorf("Go cannot import from that folder; choose another name: %w", err)
	}
	return root, nil
}

// whyNotLoaded asks the go command what keeps the module in dir from using the run
// time, since go/packages drops that message, or gives one of its consequences.
// It returns symptom if it finds no cause.
func whyNotLoaded(dir string, symptom error) error {
	list := exec.Command("go", "list", "-f", "{{context.CgoEnabled}} {{context.GOOS}}", emit.Module+"/libmpi")
	list.Dir = dir
	settings, err := list.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("in %s, the go command says: %s", dir, bytes.TrimSpace(exit.Stderr))
	}
	switch {
	case err != nil:
		return err
	case string(bytes.TrimSpace(settings)) != "true linux":
		return errors.New("its run time compiles only on Linux, with cgo; it will be checked where it is built")
	}
	return fmt.Errorf("its run time did not load: %w", symptom)
}
