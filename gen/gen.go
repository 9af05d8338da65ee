// Package gen turns procedures into bindings: package plan decides, package emit
// writes the text, and once that type-checks, package output puts it on disk.
package gen

import (
	"errors"
	"path/filepath"

	"github.com/mpigen/mpigen/gen/emit"
	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/specs"
)

// A Generator generates into one folder.
type Generator struct {
	out string
	// root is the import path of out.
	root    string
	imports func() (importer, error)
}

// New prepares to generate into out. It starts to load what generated code
// imports, which can go on while pages are read.
func New(out string) (*Generator, error) {
	root, moduleDir, err := importPath(out)
	if err != nil {
		return nil, err
	}
	return &Generator{out, root, preload(moduleDir, root)}, nil
}

// A Result is a finished generation that has not yet touched the disk.
type Result struct {
	Plan    *plan.Plan
	Changes []*output.Change
	// Unchecked says why the code could not be type-checked, if it could not.
	Unchecked error
}

// folders are those within the output folder that mpigen writes to.
var folders = []string{plan.Typed, plan.Tools, plan.Extension, plan.Fortran, plan.F08, "c"}

// Generate binds procedures and declarations. If names is not empty, the table of names goes to that file.
// The result has its plan even if there is an error.
func (g *Generator) Generate(procedures []*ir.Procedure, declarations []*ir.Declaration, names string) (*Result, error) {
	r := &Result{Plan: plan.New(procedures, specs.Checked(), declarations...)}
	if len(r.Plan.Bindings) == 0 {
		return r, errors.New("there is no procedure to bind")
	}
	files, err := emit.Files(r.Plan, g.root)
	if err != nil {
		return r, err
	}
	var imports importer
	if imports, r.Unchecked = g.imports(); r.Unchecked == nil {
		if err := typeCheck(files, g.root, imports); err != nil {
			return r, err
		}
	}
	if err := r.compare(g.out, files, folders...); err != nil || names == "" {
		return r, err
	}
	table, err := emit.Names(r.Plan, filepath.Base(names))
	if err != nil {
		return r, err
	}
	return r, r.compare(filepath.Dir(names), []output.File{table})
}

func (r *Result) compare(dir string, files []output.File, subfolders ...string) error {
	change, err := output.Compare(dir, files, subfolders...)
	r.Changes = append(r.Changes, change)
	return err
}
