package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/mpigen/mpigen/gen/emit"
	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/gen/plan"
)

// An importer finds the packages that generated code imports and did not generate.
type importer func(importPath string) (*types.Package, error)

func (f importer) Import(importPath string) (*types.Package, error) { return f(importPath) }

// preload loads what the bindings at root import in the background, as the module in dir sees it.
func preload(dir, root string) func() (importer, error) {
	var bindings []string
	if !emit.IsOwn(root) {
		bindings = []string{emit.Module + "/generated/mpi", emit.Module + "/generated/mpit"}
	}
	loaded := sync.OnceValues(func() (map[string]*types.Package, error) { return load(dir, bindings...) })
	go loaded() //nolint:errcheck // The result is kept for the caller.
	return func() (importer, error) {
		byPath, err := loaded()
		return func(importPath string) (*types.Package, error) {
			if byPath[importPath] == nil {
				return nil, fmt.Errorf("package %s is not loaded", importPath)
			}
			return byPath[importPath], nil
		}, err
	}
}

func load(dir string, more ...string) (map[string]*types.Package, error) {
	patterns := append([]string{emit.Module + "/libmpi", "context"}, more...)
	for _, pkg := range append([]string{"check", "teardown", "trace"}, plan.RunTime...) {
		patterns = append(patterns, emit.Module+"/libmpi/"+pkg)
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: dir}, patterns...)
	if err == nil && len(loaded) == 0 {
		err = errors.New("the go command found no package")
	}
	if err != nil {
		return nil, whyNotLoaded(dir, err)
	}
	byPath := map[string]*types.Package{"unsafe": types.Unsafe}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, whyNotLoaded(dir, p.Errors[0])
		}
		byPath[p.PkgPath] = p.Types
	}
	return byPath, nil
}

// typeCheck checks the generated packages, each as soon as those that it imports are done.
func typeCheck(files []output.File, root string, outside importer) error {
	byPackage := map[string][]output.File{}
	for _, file := range files {
		if importPath := root + "/" + path.Dir(file.Path); path.Ext(file.Path) == ".go" && !strings.HasSuffix(file.Path, "_test.go") {
			byPackage[importPath] = append(byPackage[importPath], file)
		}
	}
	checked := map[string]func() (*types.Package, error){}
	imports := importer(func(importPath string) (*types.Package, error) {
		if check := checked[importPath]; check != nil {
			return check()
		}
		return outside(importPath)
	})
	fset := token.NewFileSet()
	for importPath, files := range byPackage {
		checked[importPath] = sync.OnceValues(func() (*types.Package, error) { return check(fset, importPath, files, imports) })
	}
	var group errgroup.Group
	for importPath := range checked {
		group.Go(func() error {
			_, err := imports(importPath)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("the generated code does not type-check, so nothing was written; "+
			"mpigen and the module %s must be of one version: %w", emit.Module, err)
	}
	return nil
}

func check(fset *token.FileSet, importPath string, files []output.File, imports importer) (*types.Package, error) {
	trees := make([]*ast.File, len(files))
	for i, file := range files {
		var err error
		if trees[i], err = parser.ParseFile(fset, file.Path, file.Data, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	return (&types.Config{Importer: imports}).Check(importPath, fset, trees, nil)
}
