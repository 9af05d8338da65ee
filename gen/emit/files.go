package emit

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/dave/jennifer/jen"
	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/imports"

	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/templates"
)

// Module is the path of the module that generated code imports.
const Module = "github.com/mpigen/mpigen"

// An emitter knows where the generated packages are imported from.
type emitter struct {
	*plan.Plan
	paths map[string]string
	// own says that they are this module's own.
	own bool
	// sources holds the Go files by their paths within the output folder.
	sources map[string]*source
}

// IsOwn reports whether root is the import path of this module's own bindings. Any others import those.
func IsOwn(root string) bool { return root == Module+"/generated" }

// Files returns all the files of a plan. root is the import path of the folder that they go into.
func Files(p *plan.Plan, root string) ([]output.File, error) {
	e := &emitter{Plan: p, paths: importPaths(p, root), own: IsOwn(root), sources: map[string]*source{}}
	e.vendor()
	for _, b := range p.Bindings {
		e.source(b.Package, b.Chapter).binding(b)
	}
	for _, w := range p.Wrappers {
		e.source(w.Package, w.Chapter).wrapper(w)
	}
	var jobs []func() (output.File, error)
	for _, pkg := range e.packages() {
		e.declare(pkg)
		names := maps.Clone(e.paths)
		names["package"], names["exampletest"] = pkg, Module+"/internal/exampletest"
		for _, w := range e.Wrappers {
			if w.Package == pkg {
				names[w.Covers[0]] = w.Name
			}
		}
		if !e.own {
			names["whole"] = Module + "/generated/" + plan.Typed
		}
		jobs = append(jobs, func() (output.File, error) { return expand(pkg+"/"+pkg+".go", pkg+".go.tmpl", names) })
		if examples := pkg + "_examples.go.tmpl"; e.own && templates.Bindings().Lookup(examples) != nil {
			jobs = append(jobs, func() (output.File, error) { return expand(pkg+"/example_test.go", examples, names) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.sources)) {
		jobs = append(jobs, func() (output.File, error) { return e.sources[name].render(name) })
	}
	jobs = append(jobs, func() (output.File, error) {
		return expand("c/prototypes.c", "prototypes.c.tmpl", prototypes(p.Procedures))
	})

	files := make([]output.File, len(jobs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, job := range jobs {
		group.Go(func() (err error) {
			files[i], err = job()
			return err
		})
	}
	return files, group.Wait()
}

// importPaths maps the qualifiers of plan.Code to packages. Extensions alone use
// the handles of this module's own bindings.
func importPaths(p *plan.Plan, root string) map[string]string {
	paths := map[string]string{"libmpi": Module + "/libmpi", "unsafe": "unsafe"}
	for _, pkg := range plan.RunTime {
		paths[pkg] = Module + "/libmpi/" + pkg
	}
	for _, pkg := range []string{plan.Typed, plan.Tools, plan.Extension, plan.Fortran, plan.F08} {
		paths[pkg] = root + "/" + pkg
	}
	if !p.Has(plan.Typed) {
		paths[plan.Typed] = Module + "/generated/mpi"
	}
	if !p.Has(plan.Tools) {
		paths[plan.Tools] = Module + "/generated/mpit"
	}
	return paths
}

func (e *emitter) packages() []string {
	packages := map[string]bool{}
	for name := range e.sources {
		packages[path.Dir(name)] = true
	}
	return slices.Sorted(maps.Keys(packages))
}

func (e *emitter) source(pkg, chapter string) *source {
	name := pkg + "/" + chapter + ".go"
	if e.sources[name] == nil {
		e.sources[name] = e.newSource(pkg, name)
	}
	return e.sources[name]
}

func (e *emitter) newSource(pkg, name string) *source {
	file := jen.NewFilePathName(e.paths[pkg], pkg)
	file.HeaderComment(output.Marker(name))
	for _, ours := range []string{plan.Typed, plan.Tools} {
		if importPath := Module + "/generated/" + ours; e.paths[ours] != importPath {
			file.ImportAlias(importPath, "whole")
		}
	}
	for qualifier, importPath := range e.paths {
		file.ImportName(importPath, qualifier)
	}
	return &source{file, e.paths}
}

func (s *source) render(name string) (output.File, error) {
	var text bytes.Buffer
	if err := s.Render(&text); err != nil {
		return output.File{}, fmt.Errorf("%s: %w", name, err)
	}
	return output.File{Path: name, Data: text.Bytes()}, nil
}

func expand(name, template string, data any) (output.File, error) {
	text := bytes.NewBufferString(output.Marker(name) + "\n\n")
	if err := templates.Bindings().ExecuteTemplate(text, template, data); err != nil || path.Ext(name) != ".go" {
		return output.File{Path: name, Data: text.Bytes()}, err
	}
	formatted, err := imports.Process(name, text.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
	return output.File{Path: name, Data: formatted}, err
}
